; RUN: cargo rhls synth %s --top idle -o %t 2>&1 | FileCheck %s --check-prefix IDLE
; RUN: cargo rhls synth %s --top overrun -o %t 2>&1 | FileCheck %s --check-prefix PAST
; RUN: cargo rhls synth %s --top sound -o %t 2>&1 | FileCheck %s --check-prefix SOUND --implicit-check-not warning

; IDLE: warning: {{.*}}no effect
define void @idle(float* %a) {
  %x = load float, float* %a
  ret void
}

; PAST: warning: {{.*}}`a`
define float @overrun([16 x float]* %a) {
  %p = getelementptr [16 x float], [16 x float]* %a, i64 0, i64 16
  %x = load float, float* %p
  ret float %x
}

; SOUND: a {{.*}}RAM, 16 x 32
define float @sound([16 x float]* %a) {
  %p = getelementptr [16 x float], [16 x float]* %a, i64 0, i64 15
  %x = load float, float* %p
  ret float %x
}
