// RUN: cargo rhls synth %s --top add -o %t
// RUN: clang-22 -fsyntax-only -Werror -D CHECK_LAYOUT -I %t %s
// RUN: python3 -c 'import sys, xml.dom.minidom as xml; xml.parse(sys.argv[1])' %t/add.svd
// RUN: FileCheck %s < %t/add.svd
// RUN: %S/../../../scripts/python -m ruff check --no-cache --select E9,F,ANN --ignore ANN401 %t/add_litex.py
// RUN: grep -q 'files: ."add.v"' %t/add.core

// Without a bus, nothing is left of them.
// RUN: cargo rhls synth %s --top add -D PLAIN -o %t && not ls %t/add_hw.h && not ls %t/add.svd

// RUN: not cargo rhls synth %s --top add -D CLASH -o %t 2>&1 | FileCheck %s --check-prefix CLASH
// CLASH: `wide` would share the address 0x40

// CHECK: <dim>2</dim><dimIncrement>4</dimIncrement><name>WIDE_DATA[%s]</name>

int add(int a, long long wide, int *total, const short table[20]) {
#ifndef PLAIN
#pragma HLS interface s_axilite
#endif
#ifdef CLASH
#pragma HLS interface s_axilite port=a offset=0x44
#pragma HLS interface s_axilite port=wide offset=0x40
#endif
    *total += table[a];
    return (int)(wide >> a);
}

#ifdef CHECK_LAYOUT
#include "add_hw.h"
_Static_assert(ADD_ADDR_AP_RETURN == 0x10 && ADD_ADDR_A_DATA == 0x18 && ADD_ADDR_WIDE_DATA == 0x20, "");
_Static_assert(ADD_ADDR_TOTAL_I_DATA == 0x2c && ADD_ADDR_TOTAL_O_DATA == 0x34 && ADD_ADDR_TOTAL_O_CTRL == 0x38, "");
_Static_assert(ADD_ADDR_TABLE_BASE == 0x40 && ADD_BYTES_TABLE_BASE == 40 && ADD_MASK_AP_CTRL_AP_DONE == 2, "");
#endif
