// Sorts 128 keys by insertion.
//
// The inner loop runs once for each pair that is out of order. The test bench gives keys in descending order, so all
// 128 * 127 / 2 = 8128 are. An iteration reads one key and writes one, and does not read what an earlier one wrote.
// Bound: 8128
#include <stdint.h>

void insertion_sort(int32_t keys[128]) {
    for (int i = 1; i < 128; i++) {
        int32_t key = keys[i];
        int j = i;
        for (; j > 0 && keys[j - 1] > key; j--) keys[j] = keys[j - 1];
        keys[j] = key;
    }
}
