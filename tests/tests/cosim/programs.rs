//! Right hardware passes, however the program is arranged and however it ends.

use crate::Program;

#[test]
fn a_static_kernel_keeps_its_private_state() {
    // The globals have the names of functions that the simulator needs from the system.
    let source = "
        int read = 1, write = 2, pipe = 3;
        static int kernel(int *step) { static int total = 10; return total += *step; }
        int main(void) { return kernel(&read) != 11 || kernel(&write) != 13 || kernel(&pipe) != 16; }";
    Program::c(source).cosim(&[]).passes(3);
}

#[test]
fn the_program_gets_its_arguments_and_directory() {
    let main = r#"
        #include <stdio.h>
        int kernel(int);
        int main(int count, char **arguments) {
            int (*indirect)(int) = kernel, number;
            FILE *file = fopen(arguments[1], "r");
            while (fscanf(file, "%d", &number) == 1) printf("<%d>", indirect(number));
        }"#;
    let program = Program::new(&[("main.c", main), ("kernel.c", "int kernel(int x) { return 3 * x; }")]);
    program.write("my numbers", "5 -7");
    program.cosim(&["--", "my numbers"]).passes(2).says("<15><-21>");
}

#[test]
fn a_recursive_call_is_part_of_the_outer_one() {
    let source = "
        unsigned kernel(unsigned a, unsigned b) { return a > b ? kernel(a - b, b) : a; }
        int main(void) { return kernel(47, 5) != 2; }";
    Program::c(source).cosim(&[]).passes(1);
}

#[test]
fn main_can_be_the_kernel_and_prints_once() {
    let source = r#"
        #include <stdio.h>
        int squares[4];
        int main(void) {
            for (int i = 0; i < 4; i++) printf("[%d]", squares[i] = i * i);
            return squares[3] != 9;
        }"#;
    let output = Program { top: "main", ..Program::c(source) }.run("cosim", &[]);
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.matches("[0][1][4][9]").count() == 1, "{output:?}");
}

#[test]
fn a_cpp_kernel_takes_references_and_returns_a_struct() {
    let source = "
        #include <vector>
        struct Pair { char tag; long value; long other; };
        namespace dsp { inline Pair kernel(Pair pair, int &calls) { calls++; return {'b', pair.other, pair.value}; } }
        int main() {
            std::vector<int> calls(1);
            Pair swapped = dsp::kernel({'a', 1, -2}, calls[0]);
            return swapped.tag != 'b' || swapped.value != -2 || swapped.other != 1 || calls[0] != 1;
        }";
    Program::new(&[("program.cpp", source)]).cosim(&[]).passes(1);
}

#[test]
fn a_kernel_in_foreign_ir_runs_beside_a_c_main() {
    let kernel = r#"
        target triple = "fpga64-xilinx-none"
        define signext i16 @kernel([2 x i32]* %a, i16 signext %k) {
          %p = getelementptr [2 x i32], [2 x i32]* %a, i64 0, i64 1
          %wide = sext i16 %k to i32
          store i32 %wide, i32* %p
          %less = sub i16 %k, 1
          ret i16 %less
        }"#;
    let main = "short kernel(int *, short); int main(void) { int a[2]; return kernel(a, -3) != -4 || a[1] != -3; }";
    Program::new(&[("kernel.ll", kernel), ("main.c", main)]).cosim(&[]).passes(1);
}

#[test]
fn a_trap_matches_the_native_end() {
    let source = r#"
        #include <assert.h>
        #include <stdlib.h>
        int kernel(int x) {
            assert(x != 1);
            if (x == 2) exit(0);
            return x;
        }
        int main(int count, char **arguments) { kernel(0); kernel(atoi(arguments[1])); return 3; }"#;
    let program = Program::c(source);
    program.cosim(&["--", "1"]).fails("program.c:5").says("both stopped there");
    program.cosim(&["--", "2"]).passes(2);
}

#[test]
fn each_way_for_a_program_to_end_is_reported() {
    let source = "
        #include <signal.h>
        #include <stdlib.h>
        int kernel(int x) { return x + 1; }
        int main(int count, char **arguments) {
            char mode = arguments[1][0];
            if (mode != 'n') kernel(1);
            if (mode == 'c') raise(SIGSEGV);
            exit(mode == 'f' ? 7 : 0);
        }";
    let program = Program::c(source);
    program.cosim(&["--", "exit"]).passes(1);
    assert_eq!(program.cosim(&["--", "never"]).fails("never called `kernel`").json["agreed"], false);
    assert_eq!(program.cosim(&["--", "fail"]).fails("exited with status 7").json["agreed"], true);
    assert_eq!(program.cosim(&["--", "crash"]).fails("SIGSEGV").json["calls"], 1);
    Program::c("int kernel(int x) { return x; }").cosim(&[]).fails("no `main`");
}

const SUM: &str = "
    int kernel(const int *a, int n) { int sum = 0; for (int i = 0; i < n; i++) sum += a[i]; return sum; }
    int main(void) { int a[40] = {1, 2, [39] = 3}; return kernel(a, 40) != 6; }";

#[test]
fn stalls_cost_cycles_and_follow_the_seed() {
    let program = Program::c(SUM);
    let stalled = || program.cosim(&["--stall-seed", "5"]).passes(1).cycles();
    assert!(stalled() > program.cosim(&[]).passes(1).cycles());
    assert_eq!(stalled(), stalled());
}

#[test]
fn the_cycle_limit_is_inclusive() {
    let program = Program::c(SUM);
    let cycles = program.cosim(&[]).passes(1).cycles();
    program.cosim(&["--max-cycles", &cycles.to_string()]).passes(1);
    program.cosim(&["--max-cycles", &(cycles - 1).to_string()]).fails("did not finish");
}

#[test]
fn a_waveform_covers_every_cycle() {
    let program = Program::c(SUM);
    let cycles = program.cosim(&["--waveform", "sum.vcd"]).passes(1).cycles();
    let waveform = program.read("sum.vcd");
    assert!(waveform.contains(" ap_done ") && waveform.contains(&format!("\n#{}\n", 2 * cycles)), "{waveform}");
}

#[test]
fn a_waveform_does_not_replace_a_source() {
    let program = Program::c(SUM);
    assert_eq!(program.run("cosim", &["--waveform", "program.c"]).status.code(), Some(2));
    assert_eq!(program.read("program.c"), SUM);
}

#[test]
fn an_absurd_memory_latency_is_refused() {
    Program::c(SUM).cosim(&["--memory-latency", "4000000000"]).fails("more than 1024 cycles");
}

#[test]
fn the_program_may_use_threads_and_tidy_its_process() {
    let source = "
        #include <pthread.h>
        #include <stdlib.h>
        #include <unistd.h>
        void kernel(int *a, int n) { for (int i = 0; i < n; i++) a[i] += i; }
        static void *work(void *unused) { int a[8] = {0}; for (int i = 0; i < 50; i++) kernel(a, 8); return 0; }
        static void last(void) { work(0); }
        int main(void) {
            clearenv();
            atexit(last);
            pthread_t thread;
            pthread_create(&thread, 0, work, 0);
            work(0);
            pthread_join(thread, 0);
            for (int file = 3; file < 64; file++) close(file);
        }";
    Program::c(source).cosim(&[]).passes(150);
}
