// RUN: cargo rhls cosim %s --top kernel
// RUN: not cargo rhls synth %s --top kernel --direct-calls-only -o %t 2>&1 | FileCheck %s

typedef int (*operation)(int, int);
static int add(int a, int b) { return a + b; }
static int larger(int a, int b) { return a > b ? a : b; }
int mix(int a, int b) { return a * 31 ^ b; }

struct step { operation run; int operand; };
// Set by one call and used by the next.
static operation last = add;

// CHECK: the address of `mix` is taken in `choose`
// CHECK-NEXT: function_pointers.c:[[@LINE+1]]
static operation choose(int code) { return code == 0 ? add : code == 1 ? larger : mix; }

static int fold(const struct step *steps, int count, int value) {
    for (int i = 0; i < count; i++) value = steps[i].run(value, steps[i].operand);
    return value;
}

int kernel(const int codes[6], int start) {
    struct step steps[6];
    for (int i = 0; i < 6; i++) steps[i] = (struct step){choose(codes[i]), i};
    int result = last(fold(steps, 6, start), mix(start, 1)) + (steps[0].run == steps[1].run);
    last = steps[start % 6].run;
    return result;
}

int main(void) {
    int codes[6] = {0, 1, 2, 2, 1, 0};
    for (int start = 0; start < 4; start++) kernel(codes, start), codes[start] = 1;
    return 0;
}
