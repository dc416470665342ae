// RUN: cargo rhls cosim %s --top mix -o %t && FileCheck %s < %t/mix.v
// Comparing the result of a shift is meant.
#pragma clang diagnostic ignored "-Woverloaded-shift-op-parentheses"

// The documented results are checked by the compiler, the rest against plain arithmetic, and `mix` as hardware.
// CHECK-DAG: input wire [11:0] a
// CHECK-DAG: input wire [99:0] wide
// CHECK-DAG: input wire [9:0] gain
// CHECK-DAG: output wire [22:0] ap_return

// Users define such macros before the headers.
#define N 8
#define W 3
#define T int
#include <ap_fixed.h>
#include <ap_int.h>
#include <hls_vector.h>
#undef T
#include <sstream>

template <class A, class B> constexpr bool is = std::is_same_v<A, B>;
static_assert(is<decltype(ap_uint<8>() + ap_uint<4>()), ap_uint<9>> && is<decltype(ap_uint<8>() + ap_int<4>()), ap_int<10>>);
static_assert(is<decltype(ap_uint<8>() - ap_uint<8>()), ap_int<9>> && is<decltype(ap_int<5>() * ap_uint<7>()), ap_int<12>>);
static_assert(is<decltype(ap_uint<8>() / ap_int<4>()), ap_int<9>> && is<decltype(ap_int<9>() % ap_uint<4>()), ap_int<5>>);
static_assert(is<decltype(ap_uint<8>() << 3), ap_uint<8>> && is<decltype(ap_uint<8>() + 1), ap_int<33>>);
static_assert(is<decltype(ap_fixed<8, 3>() * ap_ufixed<6, 1>()), ap_fixed<14, 4>>);
static_assert(sizeof(ap_uint<1>) == 1 && sizeof(ap_int<24>) == 4 && sizeof(ap_uint<130>) == 32);
static_assert(std::is_trivial_v<ap_int<9>> && std::is_trivial_v<ap_fixed<9, 2>>);

template <ap_q_mode Q> constexpr bool rounds(double above, double below) {
    return ap_fixed<3, 2, Q, AP_SAT>(1.25) == above && ap_fixed<3, 2, Q, AP_SAT>(-1.25) == below;
}
static_assert(rounds<AP_RND>(1.5, -1) && rounds<AP_RND_ZERO>(1, -1) && rounds<AP_RND_MIN_INF>(1, -1.5));
static_assert(rounds<AP_RND_INF>(1.5, -1.5) && rounds<AP_RND_CONV>(1, -1) && rounds<AP_TRN>(1, -1.5));
static_assert(rounds<AP_TRN_ZERO>(1, -1) && ap_fixed<3, 2, AP_RND_CONV>(0.75) == 1);
template <ap_o_mode O, int Bits = 0> constexpr bool overflows(int above, int below) {
    return ap_fixed<4, 4, AP_RND, O, Bits>(19.0) == above && ap_fixed<4, 4, AP_RND, O, Bits>(-19) == below;
}
static_assert(overflows<AP_SAT>(7, -8) && overflows<AP_SAT_ZERO>(0, 0) && overflows<AP_SAT_SYM>(7, -7));
static_assert(overflows<AP_WRAP>(3, -3) && overflows<AP_WRAP_SM>(-4, 2) && overflows<AP_WRAP, 2>(7, -7));
static_assert(ap_ufixed<4, 4, AP_RND, AP_SAT>(-19.0) == 0 && ap_ufixed<4, 4, AP_TRN, AP_SAT>(1e300) == 15);
static_assert(ap_fixed<4, -2>(-1e-300) == -1.0 / 64 && ap_fixed<4, 6>(23) == 20 && ap_fixed<8, 4>(-2.75).to_int() == -2);
static_assert(ap_fixed<8, 4>("-2.75") == -2.75 && ap_ufixed<8, 0, AP_RND>("0.1") == 26.0 / 256);
static_assert(ap_uint<72>("0x10fedcba9876543210") >> 64 == 16 && ap_int<8>("-12") == -12 && ap_uint<6>("101010", 2) == 42);
static_assert(ap_int<1>(1) == -1 && ap_int<1>(1) * ap_int<1>(1) == 1 && ap_int<8>(-128) / ap_int<2>(-1) == 128);
static_assert(ap_uint<8>(0x41) << 2 == 4 && ap_uint<8>(0x41) << -2 == 0x10 && ap_int<8>(-3) >> 200 == -1);
static_assert(ap_uint<8>(0x5f).range(7, 4) == 5 && ap_uint<8>(0x1f)(4, 7) == 8 && (ap_uint<4>(3), ap_int<4>(-1)) == 0x3f);
static_assert(ap_uint<31>(0x7fffffff) > -1 && bool(ap_uint<80>(1) << 70) && ap_int<9>(-7.9) == -7);
static_assert(ap_uint<8>(0x12).reverse() == 0x48 && ap_uint<8>(0x12).rrotate(3) == 0x42 && ap_uint<12>(5).countLeadingZeros() == 9);
static_assert(ap_uint<8>(0x81)(7, 0) << 4 == 0x10 && ap_uint<16>(0x81)(7, 0) << 4 == 0x810);
using lanes = hls::vector<short, 4>;
static_assert((lanes{1, 2, 3, 4} * 2 + lanes(1)).reduce_add() == 24 && lanes{1, 2, 3, 4} < lanes{1, 3, 0, 0});

typedef ap_fixed<10, 3, AP_RND_CONV, AP_SAT> gain_t;

ap_int<23> mix(ap_int<12> a, ap_uint<100> wide, gain_t gain, ap_uint<5> table[N], ap_uint<100>& packed, float& real,
               lanes& sums) {
    static const gain_t weights[4] = {0.5, -1.25, 3.999, 0.01};
    ap_fixed<20, 12, AP_RND, AP_SAT_SYM> total = real;
    for (ap_uint<4> i = 0; i < N; i++) {
        total += weights[i & 3] * table[i];
        table[i] = wide(5 * i + 4, 5 * i);
        wide[i] = !wide[99 - i];
    }
    ap_uint<3> high;
    (high, wide(8, 0)) = a;
    packed = (wide(49, 0), wide(50, 99)) + (wide >> a(6, 0));
    real = total / (gain | gain_t(0.125));
    sums += lanes{1, 2, 3, 4} * short(a);
    return a * gain + high + wide.xor_reduce() + a % 7;
}

template <class V> std::string shown(V value, std::ios_base& (*base)(std::ios_base&) = std::dec) {
    std::ostringstream text;
    text << base << value;
    return text.str();
}

int main() {
    for (int x = -32; x < 32; x++) {
        for (int y = 1; y < 16; y++) {
            ap_int<6> a = x;
            ap_uint<4> b = y;
            assert(a + b == x + y && b - a == y - x && a * b == x * y && a / b == x / y && a % b == x % y);
            assert((a & b) == (x & y) && (a ^ b) == (x ^ y) && (a < b) == (x < y) && -a == -x && (a >> b) == x >> y);
            ap_fixed<6, 2> p = x / 16.0;
            ap_ufixed<4, 3> q = y / 2.0f;
            assert(p + q == x / 16.0 + y / 2.0 && p * q == x * y / 32.0 && p / q == std::trunc(2.0 * x / y) / 16);
            assert((ap_fixed<8, 6, AP_RND_CONV>(p * q) == std::nearbyint(x * y / 8.0) / 4));
        }
    }
    ap_uint<72> large("0x10fedcba9876543210");
    assert(shown(large) == "313512663723845890576" && shown(large, std::hex) == "0x10FEDCBA9876543210");
    assert(shown(ap_int<8>(-5)) == "-5" && shown(gain_t(-1.5), std::fixed) == "-1.5" && gain_t(-1.375).to_string(10) == "-1.375");
    assert(double(large) == 313512663723845890576.0);
    std::istringstream("-77") >> large;
    assert(large + 77 == ap_uint<73>(1) << 72);
    volatile ap_int<12> port = 5;
    port = port + 1;
    assert(ap_int<12>(port) == 6);

    ap_uint<5> table[N] = {1, 31, 7, 0, 19, 2, 30, 11};
    ap_uint<100> packed = "0x9e3779b97f4a7c15f39cc0605";
    lanes sums = 0;
    float real = 0.3f;
    for (int call = 0; call < 40; call++) {
        mix(call * 397 - 2048, packed * 77 + call, call * 0.23 - 4.5, table, packed, real, sums);
        real = real * -1.7f + call;
    }
}
