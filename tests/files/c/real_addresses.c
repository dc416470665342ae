// An address that is compared with software's, or used as a number, is the real one wherever it has been kept.
// RUN: cargo rhls cosim %s --top kernel

#include <stdint.h>

int left, right, upper, lower, *seen, *other_seen;

struct slot { long number; int *place; };

static int among(int which) {
    int *own = which & 1 ? &left : &right, *either = which & 2 ? &left : seen;
    return own == either;
}

static int in_struct(int which) {
    struct slot slots[8];
    for (int i = 0; i < 8; i++) slots[i] = (struct slot){which * i, i & 1 ? &upper : &lower};
    return slots[which & 7].place == other_seen ? slots[(which + 1) & 7].number : -1;
}

static int as_number(int which, int *pair) {
    struct slot slots[8];
    for (int i = 0; i < 8; i++) slots[i] = (struct slot){which * i, pair + (i & 1)};
    return ((uintptr_t)slots[which & 7].place & 0xfffffff0) + slots[(which + 1) & 7].number;
}

void kernel(int which, int *pair, int results[3]) {
    results[0] = among(which);
    results[1] = in_struct(which);
    results[2] = as_number(which, pair);
}

int main(void) {
    int pair[2] = {1, 2}, results[3];
    seen = &right;
    other_seen = &lower;
    left = right = upper = lower = 1;
    for (int which = 0; which < 4; which++) kernel(which, pair, results);
}
