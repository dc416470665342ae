// Under a limit a loop's operations take turns on fewer units, and products move to LUTs and take several cycles.

// RUN: cargo rhls synth %s --top rotate --budget 0 -o %t | FileCheck %s --check-prefix FREE
// FREE: units.c:{{[0-9]+}} 64 1
// RUN: cargo rhls synth %s --top rotate --max-luts 2800 -o %t | FileCheck %s --check-prefix SHARED
// SHARED: units.c:{{[0-9]+}} 64 {{[2-4] .*}} that the limits on area leave
// RUN: cargo rhls cosim %s --top rotate --max-luts 2800
// RUN: cargo rhls cosim %s --top rotate --max-dsps 0
void rotate(float cosine, float sine, const float x[64], const float y[64], float u[64], float v[64]) {
    for (int i = 0; i < 64; i++) {
        u[i] = x[i] * cosine - y[i] * sine;
        v[i] = x[i] * sine + y[i] * cosine;
    }
}

// RUN: cargo rhls cosim %s --top power --max-dsps 1 --max-luts 1500 -o %t && grep -q mul18x18 %t/power.v
// RUN: cargo rhls cosim %s --top power --max-dsps 0 --max-luts 1500 -o %t && grep -q _steps %t/power.v
long long power(long long base, unsigned char exponent) {
    unsigned long long result = 1, square = base;
    for (; exponent; exponent >>= 1, square *= square)
        if (exponent & 1) result *= square;
    return result;
}

int main(void) {
    float x[64], y[64], u[64], v[64];
    for (int i = 0; i < 64; i++) x[i] = i * 0.37f, y[i] = 1.0f / (i + 1);
    rotate(0.6f, -0.8f, x, y, u, v);
    return power(-3, 39) != -4052555153018976267;
}
