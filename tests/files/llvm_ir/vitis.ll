; Typed pointers and Vitis's own calls, beside a test bench in C.
; RUN: cargo rhls synth %s -o %t 2> warnings | FileCheck %s
; RUN: FileCheck %s --check-prefix WARNING --implicit-check-not warning: < warnings
; RUN: cargo rhls cosim %s %S/inputs/vitis_main.c --top blend
; RUN: cargo rhls cosim %s %S/inputs/vitis_main.c --top blend --no-optimize

target datalayout = "e-m:e-i64:64-i128:128-i256:256-i512:512-n8:16:32:64-S128"
target triple = "fpga64-xilinx-none"

@name = private constant [6 x i8] c"blend\00"
@memory = private constant [10 x i8] c"ap_memory\00"
@empty = private constant [1 x i8] zeroinitializer

; CHECK: module blend
; CHECK:      typed {{.*}}RAM, 16 x 32
; CHECK-NEXT: unrolled {{.*}}RAM, 3 x 32 {{.*}}access
; CHECK-NEXT: looped {{.*}}RAM, 16 x 32 {{.*}}access
; CHECK-NEXT: deep {{.*}}RAM, 40 x 32
; CHECK-NEXT: rows {{.*}}RAM, 16 x 32
; CHECK-NEXT: unbounded {{.*}}memory port
; CHECK-NEXT: pick {{.*}}32-bit input
define void @blend([16 x float]* %typed, float* %unrolled, float* %looped, float* %deep,
                   [4 x float]* "fpga.decayed.dim.hint"="4" %rows, float* %unbounded, i32 %pick) {
entry:
  call void (...) @_ssdm_op_SpecTopModule([6 x i8]* @name)
  call void (...) @_ssdm_op_SpecBitsMap([16 x float]* %typed)
  call void (...) @_ssdm_op_SpecInterface(float* %deep, [10 x i8]* @memory, i32 0, i32 0, [1 x i8]* @empty, i32 0, i32 40,
                                          [1 x i8]* @empty, [1 x i8]* @empty)
  ; WARNING: warning: unknown directive `xlx_reset`
  call void @llvm.sideeffect() [ "xlx_reset"(float* %deep) ]
  %index = call i32 @_ssdm_op_Read.ap_auto.i32(i32 %pick)
  %third = getelementptr float, float* %unrolled, i64 2
  %gain = load float, float* %third
  %offset = load float, float* %unrolled
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void (...) @_ssdm_op_SpecPipeline(i32 1, i32 1, i32 1, i32 0, [1 x i8]* @empty)
  %from = getelementptr [16 x float], [16 x float]* %typed, i64 0, i64 %i
  %x = load float, float* %from
  %y = call float @llvm.fmuladd.f32(float %x, float %gain, float %offset)
  %to = getelementptr float, float* %looped, i64 %i
  store float %y, float* %to
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 16
  br i1 %more, label %loop, label %done
done:
  %a = getelementptr float, float* %deep, i32 %index
  %b = getelementptr float, float* %unbounded, i32 %index
  %c = getelementptr [4 x float], [4 x float]* %rows, i64 0, i64 1
  %value = load float, float* %b
  store float %value, float* %a
  store float %y, float* %c
  ret void
}

define weak void @_ssdm_op_SpecTopModule(...) {
  ret void
}
declare void @_ssdm_op_SpecBitsMap(...)
declare void @_ssdm_op_SpecInterface(...)
declare void @_ssdm_op_SpecPipeline(...)
declare i32 @_ssdm_op_Read.ap_auto.i32(i32)
declare void @llvm.sideeffect()
declare float @llvm.fmuladd.f32(float, float, float)
