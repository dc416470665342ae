// An address keeps its object through a stream inside the kernel, also where it then meets another address.
// RUN: cargo rhls cosim %s --top kernel

#include <hls_stream.h>

int kernel(int first[4], int second[4], int choices) {
    hls::stream<int *, 4> places;
    for (int i = 0; i < 4; i++) places.write(&first[(i + choices) & 3]);
    int sum = 0;
    for (int i = 0; i < 4; i++) {
        int *sent = places.read();
        sum = 3 * sum + *(choices >> i & 1 ? sent : &second[i]);
    }
    return sum;
}

int main() {
    int first[4] = {10, 20, 30, 40}, second[4] = {1, 2, 3, 4};
    kernel(first, second, 5);
}
