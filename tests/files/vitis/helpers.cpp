// The macros are among those that users define before they include a header.
// RUN: cargo rhls cosim %s --top kernel -DDEPTH=8 -DT=int -DN=4 -DW=3 -DWIDTH=5 -DSIZE=6 -DROWS=7 -DBITS=9 2>&1 | FileCheck %s

// CHECK-NOT: warning
// CHECK: `kernel` passed
#include <hls_stream.h>

// `hls_stream.h` alone brings the streams of C++.
static int parsed(const std::string &text) {
    int number = 0;
    std::istringstream(text) >> number;
    return number;
}

#include <ap_shift_reg.h>
#include <ap_utils.h>
#include <hls_video.h>
#include <hls_x_complex.h>
#include <utils/x_hls_utils.h>

typedef ap_fixed<8, 4> part;
typedef hls::x_complex<part> point;

static_assert(BITS == 9 && UnsignedBitWidth<8>::Value == 4 && BitWidth<7>::Value == 4);
static_assert(hls::numeric_limits<part>::min() == -8 && hls::numeric_limits<part>::max() == 7.9375);
static_assert(hls::numeric_limits<ap_uint<5>>::min() == 0 && hls::numeric_limits<ap_uint<5>>::max() == 31);
static_assert(hls::numeric_limits<float>::min() > 0);

float kernel(const point &a, const point &b, point &product, float x) {
    product = a * hls::x_conj(b);
    fp_struct<float> fields = reg(x);
    fields.exp += 1;
    fields.sign = 1;
    return fields.to_float();
}

int main() {
    point a(0.3125, 0.3125), b(0.3125, -0.3125), product;
    assert(kernel(a, b, product, parsed("3")) == -6);
    // Each product loses its low bits, or the imaginary part would be 0.1875.
    assert(product == point(0, 0.125));

    hls::x_complex<float> z(3, 4);
    z /= hls::x_complex<float>(0, 2);
    z.real() += 1;
    std::ostringstream text;
    text << 2.0f * z;
    assert(text.str() == "6 - j*3");
    assert(fp_struct<double>(12.0).expv() == 3 && fp_struct<double>(12.0).mantissa() == 1.5);
}
