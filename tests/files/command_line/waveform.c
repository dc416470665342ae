// An FST file can be read only once it is closed. That happens however the program ends.
// RUN: cargo rhls cosim %s --top triple --waveform %t.fst && fst2vcd %t.fst | FileCheck %s
// RUN: not cargo rhls cosim %s --top triple --waveform %t.fst -- crash 2>&1 | grep -q 'program crashed'
// RUN: fst2vcd %t.fst | FileCheck %s
// CHECK: $var wire 32 {{.*}} number
// CHECK: b00000000000000000000000000010101
#include <signal.h>

int triple(int number) { return 3 * number; }

int main(int count, char **words) {
    if (triple(7) == 21 && count > 1) raise(SIGSEGV);
}
