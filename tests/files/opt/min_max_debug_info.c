// RUN: clang-22 -g -O1 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -S -passes=sroa,simplifycfg > in.ll
// RUN: cargo rhls opt --passes annotations-to-attributes,clone-indirect-functions,lower-min-max in.ll > out.ll
// RUN: FileCheck %s < out.ll
// RUN: lli out.ll

// CHECK-LABEL: define {{.*}} @pixel(
// CHECK: [[RESULT:%[^ ]+]] = call i32 @rhls.saturate.s32(i32 %0, i32 0, i32 255), !dbg [[PLACE:![0-9]+]]
// CHECK-NEXT: #dbg_value(i32 [[RESULT]], [[VARIABLE:![0-9]+]]
int pixel(int x) {
    int positive = x < 0 ? 0 : x;
    // CHECK-DAG: [[PLACE]] = !DILocation(line: [[@LINE+2]],
    // CHECK-DAG: [[VARIABLE]] = !DILocalVariable(name: "clamped"
    int clamped = positive > 255 ? 255 : positive;
    return clamped;
}

int main(void) { return pixel(-1) != 0 || pixel(7) != 7 || pixel(255) != 255 || pixel(256) != 255; }
