// RUN: cargo rhls synth %s --top kernel -D WORDS=1024 -o %t | FileCheck %s --check-prefix=LARGE
// RUN: cargo rhls synth %s --top kernel -D WORDS=2 -o %t | FileCheck %s --check-prefix=SMALL

// Waiting at run time gains nothing where nearly every iteration would wait.
// LARGE: waits for `bins`
// SMALL-NOT: waits for `bins`
void kernel(const unsigned keys[512], float bins[WORDS]) {
    for (int i = 0; i < 512; i++) bins[keys[i] % WORDS] = bins[(keys[i] >> 10) % WORDS] + bins[(keys[i] >> 20) % WORDS];
}
