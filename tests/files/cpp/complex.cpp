// RUN: cargo rhls cosim %s --top mix --clock-mhz 25

#include <cmath>
#include <complex>

std::complex<float> mix(std::complex<float> sample, std::complex<float> carrier) { return sample * carrier; }

int main() {
    // An infinity stays one, although the plain formula gives only NaNs.
    if (!std::isinf(mix({INFINITY, NAN}, {3, -4}).real())) return 1;
    return mix({1, 2}, {3, -4}) != std::complex<float>(11, 2);
}
