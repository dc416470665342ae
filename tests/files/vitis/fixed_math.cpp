// RUN: cargo rhls cosim %s --top kernel -o %t 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT < %t/report.json

// CHECK-NOT: warning
// CHECK: `kernel` passed
// REPORT: "ii": 1,
#include <hls_math.h>

typedef ap_fixed<12, 4> number;

// The types of results are those of Vitis.
static_assert(std::is_same_v<decltype(hls::exp(number())), number>);
static_assert(std::is_same_v<decltype(hls::sin(number())), ap_fixed<10, 2>>);
static_assert(std::is_same_v<decltype(hls::asin(number())), ap_fixed<11, 3>>);
static_assert(std::is_same_v<decltype(hls::atan2(number(), number())), ap_fixed<12, 3>>);

// Roots round to the nearest, and whole powers are exact.
static_assert(hls::sqrt(12) == 3 && hls::sqrt(13) == 4 && hls::pow(-3, 19) == -1162261467);
static_assert(hls::round(number(-2.5)) == -3 && hls::rint(number(-2.5)) == -2 && hls::ceil(number(-2.5)) == -2);
static_assert(hls::nextafter(number(0), number(1)) == hls::numeric_limits<number>::epsilon());

// Beyond a function's domain, and beyond the format.
static_assert(hls::sqrt(number(-1)) == 0 && hls::recip(number(0)) == 0 && hls::log(number(0)) == -8);
static_assert(hls::exp(number(3)) == hls::numeric_limits<number>::max());

void kernel(const number in[16], number root[16], number power[16], number logarithm[16], number sine[16], number angle[16]) {
    for (int i = 0; i < 16; i++) {
#pragma HLS pipeline II = 1
        number x = in[i];
        root[i] = hls::rsqrt(x);
        power[i] = hls::exp(-x);
        logarithm[i] = hls::log(x);
        sine[i] = hls::sin(x);
        angle[i] = hls::atan2(x, number(-1));
    }
}

template <class T> static bool is_near(T result, double exact) {
    double limited = std::clamp<double>(exact, hls::numeric_limits<T>::min(), hls::numeric_limits<T>::max());
    return std::isnan(exact) || std::abs(double(result) - limited) < double(hls::numeric_limits<T>::epsilon());
}

template <class T> static void check_accuracy(double step) {
    for (double at = hls::numeric_limits<T>::min(); at < hls::numeric_limits<T>::max(); at += step) {
        T x = at, y = 1.5;
#define COMPARE(name) assert(is_near(hls::name(x), std::name(double(x))));
        COMPARE(sqrt) COMPARE(cbrt) COMPARE(exp) COMPARE(log10) COMPARE(cos) COMPARE(tan)
        COMPARE(acos) COMPARE(atan) COMPARE(sinh) COMPARE(tanh) COMPARE(asinh)
        assert(is_near(hls::pow(x, y), std::pow(double(x), 1.5)));
    }
}

int main() {
    number in[16], root[16], power[16], logarithm[16], sine[16], angle[16];
    for (int i = 0; i < 16; i++) in[i] = 0.03 * (i + 1) * (i + 1);
    kernel(in, root, power, logarithm, sine, angle);
    for (int i = 0; i < 16; i++) {
        double x = in[i];
        assert(is_near(root[i], 1 / std::sqrt(x)) && is_near(power[i], std::exp(-x)) && is_near(logarithm[i], std::log(x)));
        assert(is_near(sine[i], std::sin(x)) && is_near(angle[i], std::atan2(x, -1)));
    }
    check_accuracy<number>(1.0 / 256);
    check_accuracy<ap_ufixed<32, 6>>(0.0371);
}
