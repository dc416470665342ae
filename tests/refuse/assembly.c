// expect: 4 assembly
// An instruction of the processor.
int kernel(int x) {
    __asm__("nop" : "+r"(x));
    return x;
}
