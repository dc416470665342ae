// The cycles that `synth` states hold for the whole module at the planned latency, and are near what a call takes.
// Each command gives the kernel, and the percentage of the stated cycles that the call must reach.

// RUN: bash %S/inputs/stated_cycles.sh %s registers 80
// RUN: bash %S/inputs/stated_cycles.sh %s bursts 95 --memory-latency 70
// RUN: bash %S/inputs/stated_cycles.sh %s wide 95 --memory-latency 30
// RUN: bash %S/inputs/stated_cycles.sh %s shared_reads 60 --memory-latency 30
// RUN: bash %S/inputs/stated_cycles.sh %s shared_writes 60
// RUN: bash %S/inputs/stated_cycles.sh %s strided 60 --memory-latency 70
// RUN: bash %S/inputs/stated_cycles.sh %s in_place 50 --memory-latency 30
// RUN: bash %S/inputs/stated_cycles.sh %s lone_words 40 --memory-latency 30
// RUN: bash %S/inputs/stated_cycles.sh %s device 60 --memory-latency 30
// RUN: bash %S/inputs/stated_cycles.sh %s wishbone 90 --memory-latency 30
// RUN: bash %S/inputs/stated_cycles.sh %s plain_port 95 --memory-latency 30 --arrays memory

// No bound is stated where the addresses decide whether a loop waits in every iteration or in none.
// RUN: cargo rhls synth %s --top counts -o %t | FileCheck %s --check-prefix UNKNOWN
// UNKNOWN: latency not bounded

// The slow copy for pointers that overlap is left out in so many words.
// RUN: cargo rhls synth %s --top may_overlap -o %t | FileCheck %s --check-prefix OVERLAP
// OVERLAP: at most {{[0-9]+}} cycles unless pointers overlap
// RUN: cargo rhls synth %s --top bursts -o %t | FileCheck %s --check-prefix APART
// APART: at most {{[0-9]+}} cycles{{$}}
#define PRAGMA(text) _Pragma(#text)
#define AXI(name) PRAGMA(HLS interface m_axi port=name)
#define N 2048

int registers(int a, int b) {
#pragma HLS interface s_axilite
    return a + b;
}

void bursts(const int *restrict a, int *restrict to) {
    AXI(a) AXI(to)
    for (int i = 0; i < N; i++) to[i] = a[i] + 1;
}

void wide(const int *restrict a, int *restrict to) {
#pragma HLS interface m_axi port=a max_widen_bitwidth=128
    AXI(to)
    for (int i = 0; i < 4 * N; i++) to[i] = a[i] + 1;
}

void shared_reads(const int *restrict a, const int *restrict b, int *restrict to) {
    AXI(a) AXI(b) AXI(to)
    for (int i = 0; i < N; i++) to[i] = a[i] + b[i];
}

void shared_writes(const int *restrict a, int *restrict b, int *restrict to) {
    AXI(a) AXI(b) AXI(to)
    for (int i = 0; i < N; i++) to[i] = a[i], b[i] = -a[i];
}

// Each word is a burst, and the memory takes longer than 32 bursts in flight can cover.
void strided(const int *restrict a, int *restrict to) {
    AXI(a) AXI(to)
    for (int i = 0; i < N; i++) to[3 * i] = a[4 * i] + 1;
}

void in_place(int *a) {
    AXI(a)
    for (int i = 0; i < 4 * N; i++) a[i] += 3;
}

void lone_words(int *a) {
#pragma HLS interface s_axilite
    AXI(a)
    a[5] = a[9] + 1;
}

void device(volatile int *restrict a, volatile int *restrict to) {
    AXI(a) AXI(to)
    for (int i = 0; i < 100; i++) to[i] = a[i];
}

void wishbone(const int *restrict a, int *restrict to) {
#pragma HLS interface s_wishbone
#pragma HLS interface m_wishbone
    for (int i = 0; i < 100; i++) to[i] = a[i] + 1;
}

// A call also waits for the answer to its last write where there is no adapter.
void plain_port(int *to) {
    for (int i = 0; i < 100; i++) to[i] = i;
}

void counts(const int *restrict a, int *restrict to) {
    AXI(a) AXI(to)
    for (int i = 0; i < N; i++) to[a[i] & 7]++;
}

void may_overlap(const int *a, int *to) {
    AXI(a) AXI(to)
    for (int i = 0; i < N; i++) to[i] = a[i] + 1;
}

int main(void) {
    static int a[4 * N], b[4 * N], to[4 * N];
    for (int i = 0; i < 4 * N; i++) a[i] = i * i / 5, b[i] = i;
    registers(1, 2);
    bursts(a, to);
    wide(a, to);
    shared_reads(a, b, to);
    shared_writes(a, b, to);
    strided(a, to);
    in_place(to);
    lone_words(to);
    device(a, to);
    wishbone(a, to);
    plain_port(to);
    return 0;
}
