#include <stdio.h>

#include "scale.h"

#ifdef FACTOR
#error "this flag is only the design's"
#endif

int main(int, char **arguments) {
    int in[32] = {}, out[32];
    if (fscanf(fopen(arguments[1], "r"), "%d", &in[3]) != 1) return 1;
    scale(in, out);
    fprintf(fopen(arguments[2], "w"), "%d\n", out[3]);
}
