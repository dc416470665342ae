// The least that a test bench can do: a clock, and two RAMs that check nothing.
#include <cstdio>
#include <ctime>

#include "Vdot.h"

int main() {
    const long cycles = 20'000'000;
    short memory[64];
    for (int at = 0; at < 64; at++) memory[at] = at;
    Vdot dot;
    long calls = 0;
    dot.ap_start = 1;
    std::clock_t start = std::clock();
    for (long cycle = 0; cycle < cycles; cycle++) {
        dot.ap_rst = cycle == 0;
        dot.ap_clk = 0;
        dot.eval();
        short a = dot.a_ce0 ? memory[dot.a_address0] : dot.a_q0, b = dot.b_ce0 ? memory[dot.b_address0] : dot.b_q0;
        calls += dot.ap_done;
        dot.ap_clk = 1;
        dot.eval();
        dot.a_q0 = a;
        dot.b_q0 = b;
    }
    double seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
    std::printf("%.1f million cycles a second\n", cycles / 1e6 / seconds);
    return calls == 0;
}
