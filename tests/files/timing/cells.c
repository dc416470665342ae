// A fast clock takes the registers inside DSP blocks and block RAMs. The cells that Yosys gets do what their twins do.

// RUN: cargo rhls cosim %s --top kernel --budget 0 --clock-mhz 200 --stall-seed 1 -o %t/fast
// RUN: FileCheck %s < %t/fast/kernel.v
// CHECK-DAG: MULT18X18D
// CHECK-DAG: DP16KD #(.GSR("AUTO"),
// CHECK-DAG: .DATA_WIDTH_A(36)
// CHECK-DAG: .DATA_WIDTH_A(18)
// CHECK-DAG: .DATA_WIDTH_A(9)
// CHECK-DAG: .DATA_WIDTH_A(4)
// RUN: verilator --lint-only -Wall %t/fast/kernel.v
// RUN: (echo '`define YOSYS'; cat %t/fast/kernel.v %S/inputs/ecp5_cells.v) > %t/cells.v
// RUN: cargo rhls cosim %s --top kernel --budget 0 --clock-mhz 200 --stall-seed 2 --verilog %t/cells.v

// The model lays its words out as Yosys does.
// RUN: cargo rhls synth %s --top looks_up --budget 0 --clock-mhz 50 -o %t/slow
// RUN: cd %t/slow && yosys -q -p 'read_verilog looks_up.v; synth_ecp5 -nodsp -run :map_ffram; techmap; write_verilog -noattr mapped.v'
// RUN: grep -q DP16KD %t/slow/mapped.v && cat %t/slow/mapped.v %S/inputs/ecp5_cells.v > %t/inferred.v
// RUN: cargo rhls cosim %s --top looks_up --budget 0 --clock-mhz 50 --verilog %t/inferred.v

// A slow clock needs no cell, and no other family gets one.
// RUN: cargo rhls synth %s --top kernel --budget 0 --clock-mhz 50 -o %t/slow
// RUN: cargo rhls synth %s --top kernel --budget 0 --clock-mhz 200 --device xc7 -o %t/other
// RUN: not grep -E 'MULT18X18D|DP16KD' %t/slow/kernel.v %t/other/kernel.v
#include <rhls.h>
#include <stdint.h>

#define FOUR(n, f) f(n), f(n + 1), f(n + 2), f(n + 3)
#define SIXTEEN(n, f) FOUR(n, f), FOUR(n + 4, f), FOUR(n + 8, f), FOUR(n + 12, f)
#define MANY(n, f) SIXTEEN(n, f), SIXTEEN(n + 16, f), SIXTEEN(n + 32, f), SIXTEEN(n + 48, f)
#define MORE(n, f) MANY(n, f), MANY(n + 64, f), MANY(n + 128, f), MANY(n + 192, f)
#define MIXED(n) ((n) * ((n) + 77u) * 2654435761u)
#define LOW_BYTE(n) (MIXED(n) >> 24)

static const uint32_t WORDS[512] = {MORE(0, MIXED), MORE(256, MIXED)};
static const uint8_t BYTES[2304] = {MORE(0, LOW_BYTE), [1024] = MORE(256, LOW_BYTE), [2048] = MORE(512, LOW_BYTE)};
static const uint8_t FEWER[2048] = {MORE(768, LOW_BYTE), [1792] = MORE(1024, LOW_BYTE)};

typedef RHLS_STREAM(uint32_t) Values;

uint32_t looks_up(uint32_t key) {
    return WORDS[key % 512] + BYTES[key >> 9 & 2047] + BYTES[2048 + (key >> 24)] + FEWER[key >> 21];
}

void kernel(Values *in, Values *out) {
    uint16_t halves[1024];
    uint8_t counts[2048];
    union {
        uint32_t words[256];
        uint8_t bytes[1024];
    } mixed;
    for (int at = 0; at < 2048; at++) counts[at] = halves[at / 2] = mixed.words[at / 8] = at;
    for (int at = 0; at < 300; at++) {
        uint32_t value = rhls_read(in);
        halves[value % 1024] += (int16_t)value * (int16_t)(value >> 16) >> 9;
        mixed.bytes[value >> 10 & 1023] = counts[value >> 21]++;
        rhls_write(out, looks_up(value) ^ mixed.words[value & 255] ^ halves[at] * (value & 0xffff));
    }
}

int main(void) {
    static Values in, out;
    for (uint32_t at = 0; at < 600; at++) rhls_write(&in, looks_up(MIXED(at)));
    kernel(&in, &out);
    kernel(&in, &out);
}
