// An FST file gets its end time, bytes 17 to 24, only when it is closed. That happens even if the program aborts.
// RUN: not cargo rhls cosim %s --top triple --waveform %t.fst 2>&1 | grep -q 'program crashed'
// RUN: test $(od -An -j17 -N8 -tu8 --endian=big %t.fst) -gt 4
#include <stdlib.h>

int triple(int number) { return 3 * number; }

int main(void) {
    if (triple(7) == 21) abort();
}
