// A header compiles only for a processor that has the hardware's data layout.
// RUN: cargo rhls synth %s --top total -o host
// RUN: cargo rhls synth %s --top total -o riscv --target riscv32-unknown-none-elf
// RUN: clang-22 -fsyntax-only -Wall -Werror -D FIRMWARE -I host %s
// RUN: clang-22 -fsyntax-only -Wall -Werror -D FIRMWARE -I host -x c++ %s
// RUN: clang-22 -fsyntax-only -Wall -Werror -D FIRMWARE -I riscv --target=riscv32 -std=c99 %s
// RUN: not clang-22 -fsyntax-only -D FIRMWARE -I host --target=riscv32 %s 2>&1 | grep 'pointers of 8 bytes; build'
// RUN: not clang-22 -fsyntax-only -D FIRMWARE -I host --target=riscv32 -std=c99 %s 2>&1 | grep has_another_layout
// RUN: not clang-22 -fsyntax-only -D FIRMWARE -I riscv %s 2>&1 | grep 'pointers of 4 bytes; build'
// RUN: not clang-22 -fsyntax-only -D FIRMWARE -I riscv --target=i386 %s 2>&1 | grep 'aligns a long long to 8'
// RUN: not clang-22 -fsyntax-only -D FIRMWARE -I riscv --target=powerpc %s 2>&1 | grep 'is little-endian'
// RUN: not clang-22 -fsyntax-only -D FIRMWARE -D EXTRA='int flags;' -I host %s 2>&1 | grep 'record has another layout'

// The ID changes with the body, and not with the file's place or its lines.
// RUN: mkdir deeper && (echo; cat %s) > deeper/moved.c && cargo rhls synth deeper/moved.c --top total -o moved
// RUN: cargo rhls synth %s --top total -D START=1 -o changed
// RUN: grep 'define TOTAL_ID' host/total_hw.h > id && grep -f id moved/total_hw.h && not grep -f id changed/total_hw.h
#include <stddef.h>
#ifndef EXTRA
#define EXTRA
#endif
#ifndef START
#define START 0
#endif

struct record {
    long id;
    size_t length;
    EXTRA
    int value;
};

#ifdef FIRMWARE
#include "total_hw.h"
TOTAL_CHECK_RECORDS(struct record);
#else
int total(const struct record *records, int n) {
#pragma HLS interface s_axilite
    if (n < 0) __builtin_trap();
    int sum = START;
    for (int i = 0; i < n; i++) sum += records[i].value;
    return sum;
}
#endif
