// Words from one port share a register if their lifetimes are apart.
// RUN: cargo rhls synth %s --top apart -o %t && FileCheck %s --check-prefix APART < %t/apart.v
// RUN: cargo rhls synth %s --top together -o %t && FileCheck %s --check-prefix TOGETHER < %t/together.v
// RUN: cargo rhls cosim %s --top apart && cargo rhls cosim %s --top together

// APART: words_r{{.*}} <= words
// APART-NOT: <= words
void apart(const int words[2], int out[64]) {
#pragma HLS bind_storage variable=words type=rom_1p
    int first = words[0];
    for (int i = 0; i < 32; i++) out[i] += first;
    int second = words[out[0] & 1];
    for (int i = 32; i < 64; i++) out[i] += second;
}

// The first is still needed in the last loop, so each keeps its own.
// TOGETHER: first_r{{.*}} <= words
// TOGETHER: second_r{{.*}} <= words
void together(const int words[2], int out[64]) {
#pragma HLS bind_storage variable=words type=rom_1p
    int first = words[0];
    for (int i = 0; i < 32; i++) out[i] += first;
    int second = words[out[0] & 1];
    for (int i = 32; i < 64; i++) out[i] = (out[i] + second) ^ first;
}

int main(void) {
    int words[2] = {3, 10}, out[64] = {0};
    apart(words, out);
    together(words, out);
    return out[63] != (13 ^ 3);
}
