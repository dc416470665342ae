; RUN: cargo rhls opt --passes lower-min-max %s | FileCheck %s

; CHECK-LABEL: @signed_minimum(
; CHECK-NEXT: %r = call i32 @llvm.smin.i32(i32 %a, i32 %b)
; CHECK-NEXT: ret i32 %r
define i32 @signed_minimum(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %r = select i1 %less, i32 %a, i32 %b
  ret i32 %r
}

; CHECK-LABEL: @swapped_arms(
; CHECK-NEXT: call <2 x i8> @llvm.umax.v2i8(
define <2 x i8> @swapped_arms(<2 x i8> %a, <2 x i8> %b) {
  %less = icmp ule <2 x i8> %a, %b
  %r = select <2 x i1> %less, <2 x i8> %b, <2 x i8> %a
  ret <2 x i8> %r
}

; CHECK-LABEL: @other_operand(
; CHECK: select
define i32 @other_operand(i32 %a, i32 %b, i32 %c) {
  %less = icmp slt i32 %a, %b
  %r = select i1 %less, i32 %a, i32 %c
  ret i32 %r
}

; With a NaN in %b, the select gives it, but a minimum gives %a.
; CHECK-LABEL: @may_be_nan(
; CHECK: select
define float @may_be_nan(float %a, float %b) {
  %less = fcmp nsz olt float %a, %b
  %r = select i1 %less, float %a, float %b
  ret float %r
}

; CHECK-LABEL: @never_nan(
; CHECK-NEXT: call {{.*}} @llvm.minnum.f32(float %a, float %b)
define float @never_nan(float %a, float %b) {
  %less = fcmp nnan nsz olt float %a, %b
  %r = select i1 %less, float %a, float %b
  ret float %r
}

; CHECK-LABEL: @constants(
; CHECK-NEXT: ret double 2.5
define double @constants() {
  %low = call double @llvm.minnum.f64(double 7.0, double 2.5)
  %r = call double @llvm.maxnum.f64(double %low, double -1.0)
  ret double %r
}

; CHECK-LABEL: @nested_clamps(
; CHECK-NEXT: %r = call i32 @rhls.saturate.s32(i32 %x, i32 -5, i32 50)
; CHECK-NEXT: ret
define i32 @nested_clamps(i32 %x) {
  %a = call i32 @llvm.smax.i32(i32 %x, i32 -5)
  %b = call i32 @llvm.smin.i32(i32 %a, i32 100)
  %c = call i32 @llvm.smax.i32(i32 %b, i32 -20)
  %r = call i32 @llvm.smin.i32(i32 50, i32 %c)
  ret i32 %r
}

; CHECK-LABEL: @unsigned_after_signed(
; CHECK-NEXT: %r = call i32 @rhls.saturate.s32(i32 %x, i32 0, i32 255)
define i32 @unsigned_after_signed(i32 %x) {
  %a = call i32 @llvm.smax.i32(i32 %x, i32 0)
  %r = call i32 @llvm.umin.i32(i32 %a, i32 255)
  ret i32 %r
}

; Here -1 becomes 255.
; CHECK-LABEL: @orders_differ(
; CHECK-NEXT: @llvm.smax
; CHECK-NEXT: @llvm.umin
define i32 @orders_differ(i32 %x) {
  %a = call i32 @llvm.smax.i32(i32 %x, i32 -1)
  %r = call i32 @llvm.umin.i32(i32 %a, i32 255)
  ret i32 %r
}

; CHECK-LABEL: @disjoint_clamps(
; CHECK-NEXT: ret i32 3
define i32 @disjoint_clamps(i32 %x) {
  %a = call i32 @llvm.umax.i32(i32 %x, i32 10)
  %r = call i32 @llvm.umin.i32(i32 %a, i32 3)
  ret i32 %r
}

; CHECK-LABEL: @unit_range(
; CHECK-NEXT: %r = call float @rhls.saturate.f32(float %x)
; CHECK-NEXT: ret
define float @unit_range(float %x) {
  %a = call float @llvm.maxnum.f32(float %x, float 0.0)
  %r = call float @llvm.minnum.f32(float %a, float 1.0)
  ret float %r
}

; In this order a NaN becomes 1, and the operator makes it 0.
; CHECK-LABEL: @nan_becomes_one(
; CHECK-NEXT: @llvm.minnum
; CHECK-NEXT: @llvm.maxnum
define float @nan_becomes_one(float %x) {
  %a = call float @llvm.minnum.f32(float %x, float 1.0)
  %r = call float @llvm.maxnum.f32(float %a, float 0.0)
  ret float %r
}

; CHECK-LABEL: @other_range(
; CHECK-NEXT: @llvm.maxnum
; CHECK-NEXT: @llvm.minnum
define float @other_range(float %x) {
  %a = call float @llvm.maxnum.f32(float %x, float 0.0)
  %r = call float @llvm.minnum.f32(float %a, float 2.0)
  ret float %r
}
