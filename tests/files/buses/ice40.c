// RUN: cargo rhls synth %s --top scale --device ice40-hx8k --target riscv32-unknown-none-elf -o %t && lint %t/scale.v
// RUN: yosys -q -p "read_verilog %t/scale.v; synth_ice40 -top scale -run :map_ffram; \
// RUN:   select -assert-none t:\$mem_v2 r:SIZE>=64 %i; select -assert-min 4 t:SB_RAM40_4K"

// The iCE40 has no RAM made of LUTs, and its block RAM has one write port. The adapters' deep queues and tables, and a
// buffer that both the kernel and the bus write, still become block RAMs.
int scale(const int *restrict from, int *restrict to, int n, const short taps[16], int seen[256]) {
#pragma HLS interface s_axilite
    for (int i = 0; i < n; i++) {
        to[i] += from[i] ^ taps[i & 15];
        seen[i & 255] = i;
    }
    return n;
}
