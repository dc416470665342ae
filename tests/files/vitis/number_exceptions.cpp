// RUN: clang++-22 -std=gnu++20 -Wno-overloaded-shift-op-parentheses -I %S/../../../templates/kernel_headers %s -o %t && %t
// RUN: not clang++-22 -std=gnu++20 -I %S/../../../templates/kernel_headers %s -DDROPPED -Werror -fsyntax-only 2>&1 | FileCheck %s

// Where Xilinx's simulation is faulty, the value is the right one. Each assertion fails with its headers of 2025.1.
#include <ap_fixed.h>

int main() {
    assert(ap_uint<16>(6) / ap_int<8>(-2) == -3);
    assert(ap_int<8>(-7) % ap_uint<9>(5) == -2);
    assert((ap_fixed<8, 4>(-8) / ap_int<2>(-1) == 8));
    assert(ap_uint<32>(3e9) == 3000000000u);
    assert((ap_fixed<8, 0>(-0.25).to_int() == 0));
    assert(ap_uint<8>(1) << ap_uint<40>(1ull << 32) == 0);
    assert(ap_int<1>(-1).xor_reduce());

    ap_uint<80> wide = ap_uint<80>(1) << 70;
    assert(wide);
    assert(wide.to_double() == 0x1p70);
    assert(double(wide) == 0x1p70);
    assert(wide * 2.0 == 0x1p71);
    assert(0 != wide(79, 0));
    assert(ap_int<130>(ap_int<130>(1) << 129).lrotate(43) == ap_int<130>(1) << 42);

    ap_uint<8> x = 0;
    x(7, 4) |= ap_uint<4>(1);
    assert(x == 0x10);
    assert((x, ap_uint<8>(0), short(-1)) == 0x1000ffff);

    assert(ap_uint<8>("ff") == 0xff);
    assert(ap_uint<16>("0b12", 16) == 0xb12);
    assert(ap_uint<8>("18446744073709551617") == 1);
    assert((ap_fixed<4, 8>(32).to_string(10) == "32"));
    std::ostringstream text;
    text << std::hex << x;
    assert(text.str() == "0x10");

#ifdef DROPPED
    // The bits of a constant are plain `bool`s, as in Vitis, so C's comma drops the first. That must not be silent.
    // CHECK: number_exceptions.cpp:[[@LINE+2]]:{{.*}}ignoring return value
    const ap_uint<8> constant = 3;
    x = (constant[1], constant[0]);
#endif
}
