// The native kernel is given what the hardware has read from a volatile register, as it is on wires.
// RUN: cargo rhls cosim %s --top count_until

#include <rhls.h>

int count_until(volatile int *stop, volatile int *progress, int limit) {
#pragma HLS interface s_axilite
    int count = 0;
    while (count < limit && !*stop) *progress += 2, count++;
    return count;
}

int main(void) {
    int stop = 0, progress = 0, yes = 1;
    rhls_change_at(50, &stop, &yes, sizeof stop);
    int count = count_until(&stop, &progress, 1000);
    return count == 0 || count >= 50 || progress != 2 * count;
}
