// RUN: cargo rhls cosim %s --top kernel --recursion-depth 16
// RUN: not cargo rhls cosim %s --top fibonacci --recursion-depth 3 2>&1 | FileCheck %s --check-prefix DEEP

// Tail calls, and calls that only add to a result, are loops and need no depth.
// RUN: cargo rhls synth %s --top gcd -o %t
// RUN: cargo rhls synth %s --top factorial -o %t

unsigned gcd(unsigned a, unsigned b) { return b ? gcd(b, a % b) : a; }
unsigned factorial(unsigned n) { return n ? n * factorial(n - 1) : 1; }

// DEEP: recursion past the stated depth of 3
// DEEP: recursion.c:[[@LINE+1]]
unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// No result, and an array that is handed down.
static void quicksort(int *data, int low, int high) {
    if (low >= high) return;
    int split = low;
    for (int i = low; i <= high; i++) {
        int value = data[i];
        if (value <= data[high]) data[i] = data[split], data[split++] = value;
    }
    quicksort(data, low, split - 2);
    quicksort(data, split, high);
}

// A call in a loop, and a local whose address deeper calls use.
struct placed { int column; const struct placed *above; };
static int queens(int size, int row, const struct placed *above) {
    if (row == size) return 1;
    int count = 0;
    for (struct placed here = {0, above}; here.column < size; here.column++) {
        int safe = 1, distance = 1;
        for (const struct placed *other = above; other; other = other->above, distance++) {
            int apart = other->column - here.column;
            safe &= apart != 0 && apart != distance && apart != -distance;
        }
        if (safe) count += queens(size, row + 1, &here);
    }
    return count;
}

// Functions of different types that call each other, one with a struct that the ABI copies.
struct state { long words[4]; };
static char odd(int n, struct state state);
static long even(int n) {
    struct state state = {{n, 2, 3, 4}};
    return n ? odd(n - 1, state) * 3 + state.words[n & 3] + (n > 3 ? even(n - 4) ^ 5 : 0) : 1;
}
static char odd(int n, struct state state) {
    state.words[n & 3] += 7;
    return n > 1 ? (even(n - 1) ^ odd(n - 2, state)) + state.words[3] : state.words[0];
}

long kernel(int data[8], int n) {
    quicksort(data, 0, 7);
    return fibonacci(n) + 100 * queens(n - 2, 0, 0) + 10000 * even(n);
}

int main(void) {
    int data[8] = {5, -1, 9, 3, 3, 0, 12, -7};
    kernel(data, 6);
    return kernel(data, 7) % 10000 != 13 + 100 * 10 || data[0] != -7 || fibonacci(9) != 34;
}
