// Each operation on `half` rounds to 11 bits, for any operands.
// RUN: cargo rhls cosim %s --top kernel -o %t 2>&1 | FileCheck %s && lint %t/kernel.v
// CHECK-NOT: warning
// CHECK-DAG: 2052 1.41406 2.5
// CHECK-DAG: `kernel` passed
#include <hls_math.h>

struct Results {
    half sum, product, quotient, root, of_int, of_float, of_double, of_fixed;
    float wide;
    int whole;
    ap_fixed<12, 6> fixed;
    bool is_less;
};

void kernel(half a, half b, int n, float x, Results *out) {
    bool is_small = hls::fabs(a) < half(30);
    *out = {a + b + half(1), a * b, a / b, hls::sqrt(a), half(n), half(x), half(x * 1.5), half(ap_fixed<20, 6>(n) >> 3),
            a, is_small ? int(a) : 0, is_small ? a : half(0), a < b};
}

int main() {
    Results out, tie;
    unsigned state = 1;
    auto next = [&] { return state = state * 1664525 + 1013904223; };
    for (int trial = 0; trial < 3000; trial++) {
        unsigned short a = next() >> 16, b = trial % 3 ? next() >> 16 : a ^ (next() >> 29) ^ 0x8000;
        float x = __builtin_bit_cast(float, (next() & 0x87ffffff) + (trial % 2 ? 0x30000000 : 0x40000000));
        kernel(__builtin_bit_cast(half, a), __builtin_bit_cast(half, b), int(next()) >> (trial % 31), x, &out);
    }
    // 2051 and 2053 are both ties, and go to the even neighbour.
    kernel(2048, 3, 0, 0, &tie);
    kernel(2, 0, 0, 2.5f, &out);
    std::cout << tie.sum << ' ' << out.root << ' ' << out.of_float << std::endl;
}
