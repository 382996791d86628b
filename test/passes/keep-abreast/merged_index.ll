; An index that two branches merge is still each lane's own, so a missing `__syncwarp` after its store is made up for.
; RUN: heddle-opt --block=64 --stop-after=keep-abreast %s | FileCheck %s
; CHECK: store i8
; CHECK: heddle.active_mask
; CHECK: load i8
declare i32 @heddle.special(i32) nounwind memory(none) willreturn
declare void @heddle.barrier(i32, i32) convergent

define void @kernel() null_pointer_is_valid {
start:
  %t = call i32 @heddle.special(i32 0)
  %wide = zext i32 %t to i64
  %flag = load i1, ptr addrspace(6) null
  br i1 %flag, label %other, label %join
other:
  call void @heddle.barrier(i32 0, i32 0)
  %mirrored = xor i64 %wide, 1
  br label %join
join:
  %index = phi i64 [ %wide, %start ], [ %mirrored, %other ]
  %mine = inttoptr i64 %index to ptr addrspace(3)
  store i8 1, ptr addrspace(3) %mine
  %across = xor i64 %wide, 17
  %theirs = inttoptr i64 %across to ptr addrspace(3)
  %got = load i8, ptr addrspace(3) %theirs
  %out = inttoptr i64 %wide to ptr addrspace(1)
  store i8 %got, ptr addrspace(1) %out
  ret void
}
