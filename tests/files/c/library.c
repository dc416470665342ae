// The parts of the C library that have a meaning in hardware.
// RUN: cargo rhls cosim %s --top kernel | FileCheck %s
// CHECK: name: RHLS-7 (6)

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int kernel(const char text[16], char copy[16]) {
    // A block of constant size that ends with the call is a local.
    char *name = calloc(24, 1);
    for (int i = 0; text[i]; i++)
        if (isalpha(text[i]) || ispunct(text[i])) name[strlen(name)] = toupper(text[i]);
    strcat(name, strchr(text, '7'));
    printf("name: %s (%d)\n", name, (int)strlen(name));
    strncpy(copy, name, 16);
    int result = (strcmp(name, text) < 0) + 2 * abs(text[0] - 'y') + 100 * (isdigit(name[5]) != 0);
    free(name);
    return result;
}

int main(void) {
    char text[16] = "r h l s - 7", copy[16];
    return kernel(text, copy) != 115 || strcmp(copy, "RHLS-7");
}
