; RUN: not cargo rhls synth %s --top kernel -o %t 2>&1 | FileCheck %s

; A type that rhls has no meaning for is refused with the version of LLVM.
; CHECK: rhls does not know this part of LLVM {{[0-9]+}}.{{.*}}target("handle")

declare target("handle") @open()
declare i32 @status(target("handle"))

define i32 @kernel() {
  %handle = call target("handle") @open()
  %status = call i32 @status(target("handle") %handle)
  ret i32 %status
}
