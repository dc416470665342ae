// A write that changes nothing needs no port, and is not taken for one past the end of the RAM next to it.
// RUN: cargo rhls cosim %s --top kernel -o %t
// RUN: grep -q table_address %t/kernel.v && not grep flags %t/kernel.v
static int table[4] = {1, 2, 3, 4};
static int flags = 5;

int kernel(unsigned at) {
    flags |= 0;
    return table[at & 3]++;
}

int main(void) { return kernel(1) != 2 || table[1] != 3 || flags != 5; }
