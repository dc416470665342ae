// RUN: for top in scale step pick apply wide; do not cargo rhls synth %s --top $top -o %t; done 2>&1 | FileCheck %s

// CHECK: `scale` cannot be a kernel, because it is a template
// CHECK-NEXT: not_kernels.cpp:[[@LINE+1]]
template <int N> int scale(int x) { return N * x; }

// CHECK: `step` cannot be a kernel, because it is a member function
struct Counter {
    int count;
    int step() { return ++count; }
};

// CHECK: two kernels are named `pick`
int pick(int x) { return x; }
int pick(float x) { return x; }

// CHECK: cannot take the address of a function
int apply(int (*f)(int)) { return f(1); }

// CHECK: cannot take a `long double`
int wide(long double x) { return x; }
