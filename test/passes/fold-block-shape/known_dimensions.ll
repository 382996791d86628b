; RUN: heddle-opt --stop-after=fold-block-shape --block=48 %s | FileCheck %s
; CHECK: %x = call range(i32 0, 48) i32 @heddle.special(i32 0)
; CHECK: %warp = call range(i32 0, 2) i32 @heddle.special(i32 13)
; CHECK: mul i32 0, 48
; RUN: heddle-opt --stop-after=fold-block-shape --block=0,1,1 %s | FileCheck %s --check-prefix=OPEN
; OPEN: %width = call range(i32 1, 1025) i32 @heddle.special(i32 3)
; OPEN: mul i32 0, %width

declare i32 @heddle.special(i32)

define void @kernel() {
  %x = call i32 @heddle.special(i32 0)
  %y = call i32 @heddle.special(i32 1)
  %width = call i32 @heddle.special(i32 3)
  %warp = call i32 @heddle.special(i32 13)
  %row = mul i32 %y, %width
  ret void
}
