// RUN: clang++-22 -std=gnu++20 -I %S/../../../templates/kernel_headers %s -o %t && %t | FileCheck %s --match-full-lines --strict-whitespace

// Numbers are read and printed as with Xilinx's headers of 2025.1, so files of expected output stay valid.
#include <ap_fixed.h>

template <class... Values> void line(const Values&... values) {
    ((std::cout << '|' << values), ...);
    std::cout << "|\n";
}

int main() {
    // CHECK:|-12|31|5|15|19|17|42|3|12|
    using Whole = ap_int<8>;
    line(Whole("-12"), Whole("0x1F"), Whole("0b101"), Whole("0o17"), Whole("0d19"), Whole("017"), Whole("2a", 16), Whole("3.75"),
         Whole("12,"));
    // CHECK-NEXT:|10|-0.148438|3|0.125|0.75|96|7|0.00390625|127.996|
    using Real = ap_fixed<16, 8, AP_RND_CONV, AP_SAT>;
    line(Real("1e1"), Real("-1.5E-1"), Real("0x1.8p1"), Real("0x.8p-2"), Real("0o1.4p-1"), Real("0x3p5"), Real(" 7 "),
         Real("0.0019531250001"), Real("1e9"));

    // CHECK-NEXT:|0b11111011|-0x5|0xfb|-0o5|-5|0b0101|0x0a|0x0|
    Whole negative = -5;
    line(negative.to_string(), negative.to_string(16), negative.to_string(16, false), negative.to_string(8),
         negative.to_string(10, false), Whole(5).to_string(2), Whole(10).to_string(AP_HEX), Whole(0).to_string(16));
    // CHECK-NEXT:|0x01AB|0|427|
    line(ap_uint<72>(0x1ab).to_string(16), ap_uint<72>(0).to_string(16), ap_uint<72>(0x1ab));
    // CHECK-NEXT:|-0b01.0110|-0x1.6p0|-1.375|30.625|0b0.0100|
    ap_fixed<8, 4> real = -1.375;
    line(real.to_string(), real.to_string(16), real.to_string(10), real.to_string(10, false), ap_ufixed<4, 0>(0.25).to_string());

    // CHECK-NEXT:|-0x5|0x0f|1|fbfb|0b01110|
    std::cout << std::hex;
    line(negative, negative(7, 4), negative[0], (negative, negative), real(7, 4));
    std::cout << std::dec;

    // CHECK-NEXT:|6.10352e-05|0.000244141|100000000|1.23457e+06|1.23456e+06|0|
    using Long = ap_fixed<64, 40>;
    line(Long(0x1p-14), Long(0x1p-12), Long(1e8), Long(1234567), Long(1234567.5), Long(0));
    // CHECK-NEXT:|0.13|10|-1.4|
    std::cout << std::fixed << std::setprecision(2);
    line(Long(0.125), Long(9.96875), real);
    // CHECK-NEXT:       -1.4    -5
    std::cout << std::setw(6) << real << std::setw(6) << negative << '\n';

    // CHECK-NEXT:|-7|31|2.5|42|
    Whole first, second, third;
    std::istringstream("-7 0x1f 25e-1 2a") >> first >> second >> real >> std::hex >> third;
    line(first, second, real, third);
}
