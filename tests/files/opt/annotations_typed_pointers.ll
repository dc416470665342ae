; As clang 10 wrote annotations: four fields, and casts to `i8*`. The attribute outlasts linking with another file.
; RUN: cargo rhls opt --passes annotations-to-attributes %s > out.ll
; RUN: echo 'declare i32 @scale(i32) define i32 @user() { %r = call i32 @scale(i32 1) ret i32 %r }' > user.ll
; RUN: llvm-link -S user.ll out.ll | FileCheck %s --implicit-check-not llvm.global.annotations

@.text = private constant [9 x i8] c"ii = 1  \00", section "llvm.metadata"
@.file = private constant [4 x i8] c"a.c\00", section "llvm.metadata"
@llvm.global.annotations = appending global [1 x { i8*, i8*, i8*, i32 }] [{ i8*, i8*, i8*, i32 } {
  i8* bitcast (i32 (i32)* @scale to i8*), i8* getelementptr inbounds ([9 x i8], [9 x i8]* @.text, i32 0, i32 0),
  i8* getelementptr inbounds ([4 x i8], [4 x i8]* @.file, i32 0, i32 0), i32 1 }], section "llvm.metadata"

; CHECK: define i32 @scale(i32 %x) #0
; CHECK: attributes #0 = { "ii"="1" }
define i32 @scale(i32 %x) {
  ret i32 %x
}
