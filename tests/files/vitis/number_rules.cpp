// RUN: clang++-22 -std=gnu++20 -Wno-overloaded-shift-op-parentheses -I %S/../../../templates/kernel_headers %s -o %t && %t

// The types and values of docs/vitis-numbers.md. All are those of Xilinx's headers of 2025.1.

// The types can be declared ahead.
template <int W> struct ap_uint;

#include <ap_fixed.h>
#include <ap_int.h>

#include <atomic>
#include <complex>

template <class T, class U> bool has_type(U) { return std::is_same_v<T, U>; }
template <int W, bool S> std::string format(const ap_int_base<W, S>&) { return (S ? "i" : "u") + std::to_string(W); }
template <int W, int I, bool S, ap_q_mode Q, ap_o_mode O, int N> std::string format(const ap_fixed_base<W, I, S, Q, O, N>&) {
    return (S ? "i" : "u") + std::to_string(W) + "." + std::to_string(I) + (O == AP_SAT ? " sat" : "");
}

void bits() {
    ap_uint<8> x = 0x03;
    assert(has_type<int>(x[0] << 4) && x[0] << 4 == 16 && has_type<int>(x[0] + x[1]) && -x[0] == -1 && !~x[0]);
    assert(format(x[0] + x) == "u9" && format(x[0] << ap_uint<3>(4)) == "u1");
    const ap_uint<8> constant = 0x03;
    assert(has_type<bool>(constant[0]) && constant[0] << ap_uint<3>(4) == 16);

    x[7] = 2;
    assert(x == 0x83);
    x[6] |= 2;
    x[0] ^= 1;
    assert(x == 0x82);
    auto bit = x[1];
    bit += ap_uint<2>(1);
    assert(x == 0x80);
}

void ranges() {
    ap_uint<16> x = 0x12f4;
    assert(format(x(7, 4) + 1) == "i33" && format(x(7, 4) * x(3, 0)) == "u32" && format(x(7, 4) << 1) == "u16");
    assert(x(7, 4) << 14 == 0xc000 && -x(3, 0) == 0xfffc && ~x(3, 0) == 0xfffb && format(!x(3, 0)) == "u16");
    assert(format(1 << x(3, 0)) == "i32" && has_type<int>(1 << ap_uint<4>(4)));
    assert((x(3, 0) > -1 && !(-1 < x(3, 0)) && !(ap_fixed<8, 4>(-1) < x(3, 0))));

    // Beside an integer, the type has the sign of the whole number.
    ap_int<8> negative = -1;
    assert(format(negative(7, 0) + ap_uint<4>(1)) == "i9" && negative(7, 0) >> ap_uint<2>(0) == -1 && negative(7, 0) >> 0 == 255);

    ap_fixed<8, 4> real = -1.5;
    assert(has_type<ap_ulong>(real(7, 0) << 8) && real(7, 0) << 8 == 0xe800 && format(x + real(7, 0)) == "u65");
    x(7, 0) = real;
    assert(x == 0x12ff);
    x(15, 8) = "0x5a";
    assert(x == 0x5aff);
    ap_fixed<16, 8> wider = 0;
    wider(11, 0) = real;
    assert(wider.range() == 0x0fe8);
}

void concatenations() {
    ap_uint<4> high = 1, low = 2;
    assert(has_type<ap_ulong>((high, low) - 19) && (high, low) - 19 == ~0ull && -(high, low) == -18ull);
    assert(format((high, low) + (low, high)) == "u9" && format(high + (high, low)) == "u65");
    assert(format(high | (high, low)) == "u8" && format((high, low) & ap_int<4>(-1)) == "i8" && (high, low) << 4 == 0x20);
    assert(format((high, true)) == "u5" && (high, short(-1)) == 0x1ffff && ('a', low) == 0x612);
    (high, low) = ap_fixed<12, 9>(0x7b + 0.5);
    assert(high == 7 && low == 0xb);
}

void arithmetic() {
    // A C integer on the left gives the type of the operands exchanged.
    assert(format(100 / ap_uint<7>(3)) == "i8" && 100 / ap_uint<7>(3) == 33 && 1000 / ap_uint<7>(3) == 77);
    assert(format(ap_int<32>(1000) / ap_uint<7>(3)) == "i32" && format(7 % ap_uint<4>(4)) == "u4");
    assert((format(1 / ap_fixed<16, 8>(0.375)) == "i17.9" && 1 / ap_fixed<16, 8>(0.375) == 2));
    assert((format(-ap_int<1>(-1)) == "i3" && format(-ap_uint<1>(1)) == "i2" && format(-ap_ufixed<4, 2>(1)) == "i5.3"));

    ap_int<8> whole = 7;
    assert((whole * ap_fixed<8, 4>(1.5) == 10.5));
    whole *= ap_fixed<8, 4>(1.5);
    assert(whole == 7);

    ap_fixed<8, 4, AP_RND, AP_SAT> real = 5;
    assert(format(real << 1) == "i8.4 sat" && real << 1 == -6 && format(real << 1L) == "i8.4" && format(+real) == "i8.4");
    assert((real >> ap_fixed<8, 4>(1.75) == 2.5 && real << -1 == 2.5 && format(real++) == "i8.4 sat" && real == 6));
}

void comparisons() {
    assert(ap_uint<31>(5) > -1 && !(ap_uint<32>(5) > -1) && ap_uint<32>(5) > ap_int<33>(-1));
    assert(ap_int<8>(-1) < ap_uint<31>(5) && ap_int<8>(-1) > 5u && ap_int<8>(-2) > 0xffffffffu);
    assert(ap_int<8>(-1) == 0xffffffffu && ap_uint<33>(-1) == -1 && ap_uint<64>(-1) == -1LL && ap_uint<100>(-1) == ap_int<100>(-1));
    assert(ap_uint<32>(-1) != -1 && ap_uint<8>(-1) != ap_int<8>(-1));
    assert((ap_fixed<16, 8>(-1) < ap_ufixed<16, 8>(1) && ap_fixed<32, 16>(-1) > ap_ufixed<32, 16>(1)));
    assert((ap_ufixed<32, 16>(1) > -1 && ap_fixed<16, 8>(-1) > 5u));
}

int overload(int) { return 1; }
int overload(long long) { return 2; }
int overload(unsigned long long) { return 3; }
int overload(double) { return 4; }

void conversions() {
    ap_uint<200> wide = 0x1234;
    assert(overload(ap_int<4>(0)) == 2 && overload(ap_uint<4>(0)) == 3 && overload(wide) == 3 && overload(wide(7, 0)) == 3);
    assert(abs(ap_int<65>(-7)) == 7 && abs(-2.5) == 2.5);
    int sum = 1;
    sum += wide(7, 0);
    assert(sum == 0x35);
    double low_bits = wide << 60;
    assert(low_bits == 0x1p62);
    assert(ap_int<8>(std::atomic<int>(7)) == 7);

    volatile ap_int<12> port;
    port.write(-5);
    assert(port.read() == -5);
}

// What -9 to 9, in steps of 3, and then 15.75, become in four bits.
template <class T> bool stores(std::initializer_list<int> expected) {
    const double values[] = {-9, -6, -3, 0, 3, 6, 9, 15.75};
    const double* value = values;
    for (int number : expected) {
        if (T(*value) != number || T(ap_fixed<12, 8>(*value)) != number) return false;
        value++;
    }
    return true;
}

void overflow() {
    assert((stores<ap_ufixed<4, 4, AP_RND, AP_WRAP, 0>>({7, 10, 13, 0, 3, 6, 9, 0})));
    assert((stores<ap_ufixed<4, 4, AP_RND, AP_WRAP, 1>>({15, 10, 13, 0, 3, 6, 9, 8})));
    assert((stores<ap_ufixed<4, 4, AP_RND, AP_WRAP, 4>>({15, 15, 15, 0, 3, 6, 9, 15})));
    assert((stores<ap_fixed<4, 4, AP_RND, AP_WRAP, 1>>({-1, -6, -3, 0, 3, 6, 1, 0})));
    assert((stores<ap_fixed<4, 4, AP_RND, AP_WRAP, 2>>({-5, -6, -3, 0, 3, 6, 5, 4})));
    assert((stores<ap_fixed<4, 4, AP_RND, AP_WRAP_SM, 0>>({-8, -6, -3, 0, 3, 6, 6, 0})));
    assert((stores<ap_fixed<4, 4, AP_RND, AP_WRAP_SM, 1>>({-8, -6, -3, 0, 3, 6, 6, 0})));
    assert((stores<ap_fixed<4, 4, AP_RND, AP_WRAP_SM, 2>>({-8, -6, -3, 0, 3, 6, 6, 7})));
    assert((stores<ap_fixed<4, 4, AP_RND, AP_SAT_SYM>>({-7, -6, -3, 0, 3, 6, 7, 7})));
    assert((ap_fixed<1, 1, AP_RND, AP_SAT_SYM>(-3) == -1));

    // A copy keeps the lowest number, and a conversion does not.
    ap_fixed<4, 4, AP_RND, AP_SAT_SYM> lowest = 4;
    lowest = lowest << 1;
    assert(lowest == -8);
    lowest = +lowest;
    assert(lowest == -7);
}

void members() {
    ap_fixed<8, 4, SC_RND, SC_SAT> x = -2.5;
    assert(x.get_bit(-1) && x.get_bit(0) && !x.get_bit(1) && x.bit(3) && x.wl() == 8 && x.iwl() == 4 && x.o_mode() == AP_SAT);
    assert(x.to_ap_int_base() == -2 && x.to_ap_int_base(false) == -3 && x.getNeg() == 2.5 && x.bits_to_uint64() == -40ull);
    assert(format(x.lshift<2>()) == "i8.6" && x.lshift<2>() == -10 && x.rshift<6>() == -2.5 / 64);
    x.get_bit(ap_int<3>(-2)) = 1;
    assert(x == -2.25 && x.setBits(0x18) == 1.5);

    ap_fixed<16, 8> result, mask = 2.5;
    lshift(result, x, 4);
    assert(result == 24);
    rshift(result, x, 6);
    assert(result == 1.5 / 64);
    neg(result, x);
    b_and(result, result, mask);
    assert(result == 2.5);

    ap_uint<8> bits = 0;
    bits.set(3);
    assert(bits == 8);
    bits.set(ap_uint<4>(3));
    assert(bits == 3 && format(ap_uint<8>::RType<4, true>::mult()) == "i12");
}

void complex_numbers() {
    // Each product is stored before the division, and an operand of another type is converted first.
    using Part = ap_fixed<8, 4>;
    std::complex<Part> z(1.3125, 0.4375), w(0.3125, 0.5625);
    assert(z * w == std::complex<Part>(0.125, 0.875) && z / w == std::complex<Part>(1.625, -1.625));
    z *= std::complex<ap_fixed<16, 4>>(1.06, 0);
    assert(z == std::complex<Part>(1.3125, 0.4375));
}

int main() {
    bits();
    ranges();
    concatenations();
    arithmetic();
    comparisons();
    conversions();
    overflow();
    members();
    complex_numbers();
}
