// RUN: clang-22 -g -S -emit-llvm -fno-discard-value-names %s -o in.ll
// RUN: cargo rhls opt --passes clone-indirect-functions in.ll > out.ll
// RUN: FileCheck %s --implicit-check-not 'call i32 %' --implicit-check-not hidden_direct \
// RUN:   --implicit-check-not weak_direct < out.ll
// RUN: opt -passes=verify -disable-output out.ll 2>&1 | count 0
// RUN: lli --extra-module <(echo 'define void @__rhls_stop() { ret void }') out.ll
// RUN: not cargo rhls opt --passes clone-indirect-functions --direct-calls-only in.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix ONLY --implicit-check-not error:

static int twice(int x) { return 2 * x; }
static int negate(int x) { return -x; }
static long other_type(long x) { return x; }
static int hidden(int x) { return x + 1; }
int visible(int x) { return x + 2; }
__attribute__((weak)) int weak(int x) { return x + 3; }

// Addresses stay those of the originals.
// CHECK: @table = {{.*}} [ptr @twice, ptr @negate]
// ONLY-DAG: error: the address of `twice` is taken in `table`
// ONLY-DAG: error: the address of `negate` is taken in `table`
// ONLY-DAG: clone_indirect_functions.c:[[@LINE+1]]
static int (*const table[])(int) = {twice, negate};

// CHECK-LABEL: define {{.*}} @choose(
// CHECK-DAG: icmp eq ptr %{{.*}}, @twice, !dbg [[CALL:![0-9]+]]
// CHECK-DAG: call i32 @twice_direct({{.*}} !dbg [[CALL]]
// CHECK-DAG: icmp eq ptr %{{.*}}, @negate, !dbg [[CALL]]
// CHECK-DAG: call i32 @negate_direct({{.*}} !dbg [[CALL]]
// CHECK-NOT: @other_type
int choose(int which, int x) { return table[which](x); }

// CHECK-LABEL: define {{.*}} @main(
// CHECK: store ptr @other_type
// CHECK: call i32 @twice_direct(
// CHECK: call i32 @hidden(
// CHECK: call i32 @visible_direct(
// CHECK: call i32 @weak(
int main(void) {
    // ONLY-DAG: error: the address of `other_type` is taken in `main`
    // ONLY-DAG: clone_indirect_functions.c:[[@LINE+1]]
    void *address = other_type;
    return twice(1) + hidden(1) + visible(1) + weak(1) != 11 || choose(0, 5) != 10 || choose(1, 5) != -5;
}

// A clone keeps its variables and lines.
// CHECK: define internal i32 @visible_direct({{.*}} !dbg [[CLONE:![0-9]+]]
// CHECK: #dbg_declare(ptr %x.addr, [[X:![0-9]+]]
// CHECK-DAG: [[CLONE]] = distinct !DISubprogram(name: "visible"
// CHECK-DAG: [[X]] = !DILocalVariable(name: "x", arg: 1, scope: [[CLONE]]
