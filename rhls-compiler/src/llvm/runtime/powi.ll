; llvm.powi for the type FLOAT, with the roundings of the compilers' own run-time libraries.

define linkonce_odr FLOAT @__rhls_powi_SUFFIX(FLOAT %x, i32 %n) {
entry:
  %negative = icmp slt i32 %n, 0
  %magnitude = call i32 @llvm.abs(i32 %n, i1 false)
  br label %loop
loop:
  %bits = phi i32 [ %magnitude, %entry ], [ %rest, %loop ]
  %base = phi FLOAT [ %x, %entry ], [ %square, %loop ]
  %so_far = phi FLOAT [ 1.0, %entry ], [ %power, %loop ]
  %odd = trunc i32 %bits to i1
  %product = fmul FLOAT %so_far, %base
  %power = select i1 %odd, FLOAT %product, FLOAT %so_far
  %square = fmul FLOAT %base, %base
  %rest = lshr i32 %bits, 1
  %done = icmp eq i32 %rest, 0
  br i1 %done, label %exit, label %loop
exit:
  br i1 %negative, label %invert, label %plain
invert:
  %inverse = fdiv FLOAT 1.0, %power
  ret FLOAT %inverse
plain:
  ret FLOAT %power
}
