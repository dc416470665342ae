// RUN: cargo rhls synth %s --top outputs -o %t
// RUN: cargo rhls synth %s --top arrays -o arrays
// RUN: cargo rhls synth %s --top wide -o wide && lint wide/wide.v
// RUN: clang-22 -fsyntax-only -Werror -D CHECK_MAP -I %t -I arrays -I wide %s
// RUN: cargo rhls cosim %s --top wide

// Arguments are where Vitis HLS 2020.1 and later puts them, so that its drivers and PYNQ notebooks work unchanged.
#include <stdint.h>

// An output takes the room of an input too. An argument that is not used keeps its room.
void outputs(int a, int b, int *sum, int *product, int64_t *square, int *both, int *unused, int last) {
#pragma HLS interface s_axilite
    *sum = a + b;
    *product = a * b;
    *square = (int64_t)a * a;
    *both += last;
}

// Each argument in turn goes to the lowest address where it fits, and an array is aligned to its size.
void arrays(const int a[8], const int b[25], int c[5], int opcode, int *status, const char flags[3]) {
#pragma HLS interface s_axilite
    c[opcode] = a[opcode] + b[opcode];
    *status = flags[opcode];
}

// An integer has as many registers as its bits need.
_BitInt(96) wide(_BitInt(96) a, _BitInt(70) *b, int shift) {
#pragma HLS interface s_axilite
    *b = *b - (a >> shift);
    return -a;
}

int main(void) {
    _BitInt(70) b = 5;
    return wide(wide((_BitInt(96))3 << 80, &b, 20), &b, 30) != (_BitInt(96))3 << 80 || b >= 0;
}

#ifdef CHECK_MAP
#include "arrays_hw.h"
#include "outputs_hw.h"
#include "wide_hw.h"
_Static_assert(OUTPUTS_ADDR_A_DATA == 0x10 && OUTPUTS_ADDR_B_DATA == 0x18, "");
_Static_assert(OUTPUTS_ADDR_SUM_DATA == 0x20 && OUTPUTS_ADDR_SUM_CTRL == 0x24 && OUTPUTS_ADDR_PRODUCT_DATA == 0x30, "");
_Static_assert(OUTPUTS_ADDR_SQUARE_DATA == 0x40 && OUTPUTS_ADDR_SQUARE_CTRL == 0x48, "");
_Static_assert(OUTPUTS_ADDR_BOTH_I_DATA == 0x58 && OUTPUTS_ADDR_BOTH_O_DATA == 0x60 && OUTPUTS_ADDR_LAST_DATA == 0x70, "");
_Static_assert(ARRAYS_ADDR_A_BASE == 0x20 && ARRAYS_ADDR_B_BASE == 0x80 && ARRAYS_ADDR_C_BASE == 0x40, "");
_Static_assert(ARRAYS_ADDR_OPCODE_DATA == 0x10 && ARRAYS_ADDR_STATUS_DATA == 0x60 && ARRAYS_ADDR_FLAGS_BASE == 0x18, "");
_Static_assert(WIDE_ADDR_AP_RETURN == 0x10 && WIDE_ADDR_A_DATA == 0x20 && WIDE_BYTES_A_DATA == 12, "");
_Static_assert(WIDE_ADDR_B_I_DATA == 0x30 && WIDE_ADDR_B_O_DATA == 0x40 && WIDE_ADDR_SHIFT_DATA == 0x50, "");
#endif
