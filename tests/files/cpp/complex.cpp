// RUN: cargo rhls cosim %s --top mix --clock-mhz 25

#include <complex>

std::complex<float> mix(std::complex<float> sample, std::complex<float> carrier) { return sample * carrier; }

int main() { return mix({1, 2}, {3, -4}) != std::complex<float>(11, 2); }
