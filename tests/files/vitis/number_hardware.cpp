// RUN: cargo rhls cosim %s --top kernel -o %t 2>&1 | FileCheck %s
// CHECK: `kernel` passed

// Where Vitis's numbers depart from exact arithmetic, the hardware does too. `main` has the values of Xilinx's headers.
#include <ap_fixed.h>
#include <ap_int.h>

// An unqualified `abs` keeps more than 32 bits.
static ap_int<40> magnitude(ap_int<40> x) { return abs(x); }

// A bit is a C `bool`, so it shifts as an `int`.
static ap_uint<16> lfsr_step(ap_uint<16> s) { return (s >> 1) | ((s[0] ^ s[2] ^ s[3] ^ s[4]) << 15); }

static ap_uint<8> mirror(ap_uint<8> a) {
    ap_uint<8> mirrored = 0;
    for (int i = 0; i < 8; i++) mirrored |= a[i] << (7 - i);
    return mirrored;
}

// A range of a fixed-point number takes the bits of another, and not its whole part.
static ap_fixed<16, 8> place_bits(ap_fixed<8, 4> x) {
    ap_fixed<16, 8> y = 0;
    y(11, 4) = x;
    return y;
}

// A compound assignment to an integer first drops the fraction of its right side.
static ap_int<8> add_whole_part(ap_int<8> a, ap_fixed<8, 4> b) {
    a += b;
    return a;
}

// From 32 bits on, a negative number counts as large beside an unsigned one.
static int compare_mixed(ap_uint<64> word, ap_int<32> index) { return (word == -1) | (index < 16u) << 1; }

// Every integer converts to 64 bits, so this division is signed.
static unsigned divide_native(unsigned x, ap_int<8> d) {
    x /= d;
    return x;
}

// A range shifts within the width of its number.
static ap_uint<64> shift_range(ap_uint<32> a) { return (a(31, 0) << 8) >> 24; }

// A shift keeps the modes, so both arms have one type.
typedef ap_fixed<16, 8, AP_RND, AP_SAT> sample;
static sample maybe_halve(sample x, bool halve) { return halve ? x >> 1 : x; }

// `get_bit` counts from the point.
static bool twos_bit(const ap_fixed<16, 8> x) { return x.get_bit(1); }

// Without a sign, the saturating bits of `AP_WRAP` are set at both ends.
static ap_ufixed<5, 3, AP_TRN, AP_WRAP, 1> wrap_unsigned(int x) { return x; }

// Text can have an exponent.
static ap_fixed<16, 8> times_ten(ap_fixed<16, 8> x) { return x * ap_fixed<16, 8>("1e1"); }

struct Results {
    ap_int<40> magnitude;
    ap_uint<16> next_state;
    ap_uint<8> mirrored;
    ap_fixed<16, 8> placed, scaled;
    ap_int<8> sum;
    int compared, quotient;
    ap_uint<64> shifted;
    sample halved;
    bool twos_bit;
    ap_ufixed<5, 3> wrapped;
};

void kernel(ap_int<40> wide, ap_uint<32> bits, ap_fixed<8, 4> real, ap_int<8> small, ap_uint<64> word, Results& out) {
    out.magnitude = magnitude(wide);
    out.next_state = lfsr_step(bits);
    out.mirrored = mirror(bits);
    out.placed = place_bits(real);
    out.scaled = times_ten(real);
    out.sum = add_whole_part(small, real);
    out.compared = compare_mixed(word, small);
    out.quotient = divide_native(20, small);
    out.shifted = shift_range(bits);
    out.halved = maybe_halve(real, small < 0);
    out.twos_bit = twos_bit(real);
    out.wrapped = wrap_unsigned(3 * small);
}

int main() {
    Results out = {};
    kernel(-5000000000LL, 0xabcdace1, 2.5, -2, -1, out);
    assert(out.magnitude == 5000000000LL && out.next_state == 0xd670 && out.mirrored == 0x87);
    assert(out.placed == 2.5 && out.scaled == 25 && out.sum == 0 && out.compared == 1 && out.quotient == -10);
    assert(out.shifted == 0xcd && out.halved == 1.25 && out.twos_bit && out.wrapped == 6);

    kernel(5, 0xf5, -1.5, 7, 0xffffffff, out);
    assert(out.magnitude == 5 && out.next_state == 0x807a && out.mirrored == 0xaf);
    assert(out.placed == 14.5 && out.scaled == -15 && out.sum == 6 && out.compared == 2 && out.quotient == 2);
    assert(out.shifted == 0 && out.halved == -1.5 && out.twos_bit && out.wrapped == 5);

    kernel(0, 0, 1, 1, 0, out);
    assert(!out.twos_bit && out.wrapped == 3);
}
