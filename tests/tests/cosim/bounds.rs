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
fn a_read_outside_warns_and_fails_past_the_address_port() {
    let source = "
        int kernel(const int a[4], int i) { return a[i]; }
        int main(int count, char **arguments) { int a[99] = {[4] = 7, [68] = 9}; kernel(a, count > 1 ? 68 : 4); }";
    let program = Program::c(source);
    let warning = "the hardware read `a[4]`, outside `a`, which has 4 elements";
    program.cosim(&[]).passes(1).says("warning").says(warning);
    program.cosim(&["--", "far"]).fails("is 7 in hardware but 9 natively").says(warning);
}

#[test]
fn a_write_outside_fails_unless_it_leaves_no_trace() {
    let source = "
        void kernel(int a[4], int i, int value) { a[i] = value; }
        int main(int count, char **arguments) { int a[8] = {[4] = 1}; kernel(a, 4, count); }";
    let program = Program::c(source);
    let stray = "the hardware wrote `a[4]`, outside `a`";
    program.cosim(&[]).passes(1).says("warning").says(stray);
    program.cosim(&["--", "changes"]).fails("`a[4]` is 1 in hardware but 2 natively").says(stray);
}

#[test]
fn overlap_fails_only_where_memory_is_written() {
    let source = "
        void kernel(const int a[4], const int b[4], int sum[4], int n) { for (int i = 0; i < n; i++) sum[i] = a[i] + b[i]; }
        int main(int count, char **arguments) {
            int x[8] = {1, 2, 3, 4}, y[4];
            kernel(x, x, y, 4);
            kernel(x, x, x + 2, 2);
            if (count > 1) kernel(y, x, x, 4);
        }";
    let program = Program::c(source);
    for arrays in ["ram", "memory"] {
        program.cosim(&["--arrays", arrays]).passes(2);
        program.cosim(&["--arrays", arrays, "--", "in place"]).fails("call 3: arguments overlap").says("`b[0]`");
    }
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
