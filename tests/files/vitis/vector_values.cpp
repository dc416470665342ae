// These are the values that the headers of Vitis give.
// RUN: cargo rhls cosim %s --top kernel --clock-mhz 25
// RUN: not cargo rhls synth %s --top error -DREFUSED -o %t 2>&1 | FileCheck %s
#include <hls_math.h>
#include <hls_vector.h>

typedef hls::vector<float, 4> lanes;

int kernel(const lanes &a, const lanes &b, ap_int<4> small, float &sum) {
    sum = a.reduce_add();
    return (b <= a) + 2 * (b >= a) + 4 * (a <= a) + 8 * hls::abs(small).to_int();
}

#ifdef REFUSED
// CHECK: only for `float` and `double`: convert the argument
float error(int x) { return hls::erf(x); }
#endif

int main() {
    // Each 1 is lost in turn. A tree would add two of them first.
    lanes a = {16777216, 1, 1, 1}, b = {NAN, 0, 0, 0};
    float sum;
    return kernel(a, b, -8, sum) != 4 || sum != 16777216 || kernel(a, b, -7, sum) != 4 + 56;
}
