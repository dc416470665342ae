// clang's own `-O2` output, with vectors and fast-math flags, with and without the optimisations of rhls.
// RUN: clang-22 -O2 -fassociative-math -freciprocal-math -fno-signed-zeros -S -emit-llvm -DKERNEL %s -o kernel.ll
// RUN: grep -q '<4 x i32>' kernel.ll
// RUN: cargo rhls cosim kernel.ll %s --top kernel
// RUN: cargo rhls cosim kernel.ll %s --top kernel --no-optimize

float kernel(int *restrict data, int count, float x, float y);

#ifdef KERNEL
float kernel(int *restrict data, int count, float x, float y) {
    int largest = 0;
    for (int i = 0; i < count; i++) largest = data[i] > largest ? data[i] : largest, data[i] = data[i] * 2 + i;
    return (x + 0.1f) + (y + largest);
}
#else
int main(void) {
    int data[19] = {3, -4, 50, [11] = 70, [18] = 9};
    kernel(data, 19, 1e8f, -1e8f);
    return data[18] != 36 || kernel(data, 2, -0.1f, 0) != 6;
}
#endif
