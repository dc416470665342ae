; A block whose address is rounded up, as MLIR does for an aligned `memref.alloc`, is a local memory.
; RUN: cargo rhls synth %s --top kernel -o %t | FileCheck %s
; CHECK: module kernel, 100 MHz, at most {{[0-9]+}} cycles
; CHECK: block ram
declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @kernel(i8 %pick, i32 %scale) {
entry:
  %block = call ptr @malloc(i64 1088)
  %start = ptrtoint ptr %block to i64
  %beyond = add i64 %start, 63
  %spare = urem i64 %beyond, 64
  %even = sub i64 %beyond, %spare
  %words = inttoptr i64 %even to ptr
  br label %fill
fill:
  %index = phi i32 [ 0, %entry ], [ %next, %fill ]
  %place = getelementptr i32, ptr %words, i32 %index
  %word = xor i32 %index, %scale
  store i32 %word, ptr %place
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %fill, label %look
look:
  %wide = zext i8 %pick to i32
  %picked = getelementptr i32, ptr %words, i32 %wide
  %result = load i32, ptr %picked
  call void @free(ptr %block)
  ret i32 %result
}
