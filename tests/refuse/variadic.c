// expect: 7 argument
// A function that takes a variable number of arguments.
#include <stdarg.h>

static int total(int count, ...) {
    va_list list;
    va_start(list, count);
    int sum = 0;
    while (count--) sum += va_arg(list, int);
    va_end(list);
    return sum;
}

int kernel(int x) { return total(2, x, 3); }
