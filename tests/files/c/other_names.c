// An address that is stored under one name of a place is found under its others.
// RUN: cargo rhls cosim %s --top through_pointer
// RUN: cargo rhls cosim %s --top by_name
// RUN: cargo rhls cosim %s --top through_alias
// RUN: cargo rhls cosim %s --top left_behind

#include <rhls.h>

int *current, **slot;

int through_pointer(int value) {
    int local = value;
    *slot = &local;
    *current += 1;
    current = 0;
    return local;
}

int by_name(int value) {
    int local = value;
    current = &local;
    **slot += 2;
    current = 0;
    return local;
}

int through_alias(RHLS_MAY_ALIAS int **first, RHLS_MAY_ALIAS int **second, int value) {
    int local = value;
    *first = &local;
    **second += 3;
    *first = 0;
    return local;
}

// The address is dead after the call, in a place that the kernel has no name or type for.
int left_behind(int value) {
    int local = value;
    *slot = &local;
    return **slot;
}

int main(void) {
    int *place = 0;
    slot = &current;
    return through_pointer(10) != 11 || by_name(10) != 12 || through_alias(&place, &place, 10) != 13 ||
           left_behind(4) != 4;
}
