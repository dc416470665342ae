//! Calls that leave their arguments, or whose arguments overlap.

use crate::Program;

#[test]
fn unused_memory_need_not_exist() {
    // `a` has two elements before an unmapped page, and `option` is null or points into that page.
    let source = "
        #include <sys/mman.h>
        int kernel(const int a[4096], int n, int *option) {
            int sum = 0;
            for (int i = 0; i < n; i++) sum += a[i];
            if (n > 5) *option += sum;
            return sum;
        }
        int main(void) {
            char *pages = mmap(0, 2 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            mprotect(pages + (1 << 16), 1 << 16, PROT_NONE);
            int *end = (int *)(pages + (1 << 16));
            end[-2] = end[-1] = 4;
            return kernel(end - 2, 2, 0) != 8 || kernel(end - 1, 1, end) != 4;
        }";
    Program::c(source).cosim(&[]).passes(2);
}

#[test]
fn overlap_fails_only_where_a_ram_or_a_restrict_pointer_is_written() {
    let source = "
        void kernel(const int a[4], const int b[4], int sum[4], int n) { for (int i = 0; i < n; i++) sum[i] = a[i] + b[i]; }
        int main(int count, char **arguments) {
            int x[8] = {1, 2, 3, 4}, y[4];
            kernel(x, x, y, 4);
            kernel(x, x, x + 2, 2);
            if (count > 1) kernel(y, x, x, 4);
        }";
    let program = Program::c(source);
    program.cosim(&[]).passes(2);
    program.cosim(&["--", "in place"]).fails("call 3: arguments overlap").says("`b[0]`");
    program.cosim(&["--arrays", "memory", "--", "in place"]).passes(3);
    let promised = Program::c(&source.replace("sum[4]", "sum[restrict 4]"));
    promised.cosim(&["--arrays", "memory", "--", "in place"]).fails("call 3: arguments overlap").says("`b[0]`");
}

#[test]
fn a_crash_of_the_native_kernel_is_named() {
    let source = "int kernel(const int *a, int i) { return a[i]; } int main(int count, char **_) { kernel(0, count); }";
    Program::c(source).cosim(&[]).fails("call 1: the native kernel crashed").says("`a` is null");
}

#[test]
fn arguments_that_may_alias_keep_program_order() {
    let source = "
        void kernel(const int from[8], int to[8]) { for (int i = 0; i < 8; i++) to[i] = from[i] * 3; }
        int main(void) { int x[9] = {1}; kernel(x, x + 1); return x[8] != 6561; }";
    let program = Program::c(source);
    program.cosim(&["--may-alias"]).passes(1);
    program.cosim(&[]).fails("arguments overlap");
}

#[test]
fn a_false_claim_of_independence_fails() {
    let source = "
        void kernel(unsigned bins[16], const unsigned char keys[16]) {
            for (int i = 0; i < 16; i++) {
                #pragma HLS dependence variable=bins inter false
                unsigned count = bins[keys[i] & 15];
                bins[keys[i] & 15] = count * count + 1;
            }
        }
        int main(int count, char **arguments) {
            unsigned bins[16] = {0};
            unsigned char keys[16];
            for (int i = 0; i < 16; i++) keys[i] = count > 1 ? i / 4 : i;
            kernel(bins, keys);
        }";
    let program = Program::c(source);
    program.cosim(&[]).passes(1);
    program.cosim(&["--", "repeated keys"]).fails("call 1: ").says("`bins");
}
