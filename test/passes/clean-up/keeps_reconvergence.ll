; Threading the jump from `then` to `again` would leave no place where all lanes meet between the two tests.
; RUN: heddle-opt --stop-after=clean-up %s | FileCheck %s
; CHECK: br i1 %odd
; CHECK: join:
; CHECK-NEXT: store volatile i32 2
; CHECK-NEXT: br i1 %odd
; CHECK-COUNT-2: call void @heddle.sync_warp

declare i32 @heddle.special(i32)
declare void @heddle.sync_warp(i32) convergent nomerge

define void @kernel() null_pointer_is_valid {
  %lane = call i32 @heddle.special(i32 12)
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %then, label %join
then:
  store volatile i32 1, ptr addrspace(3) null
  br label %join
join:
  store volatile i32 2, ptr addrspace(3) null
  br i1 %odd, label %again, label %else
again:
  call void @heddle.sync_warp(i32 -1)
  ret void
else:
  call void @heddle.sync_warp(i32 -1)
  ret void
}
