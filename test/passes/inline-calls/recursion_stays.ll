; RUN: heddle-opt --stop-after=inline-calls %s | FileCheck %s --implicit-check-not=@leaf
; CHECK-LABEL: define internal void @recurse
; CHECK: call void @heddle.exit()
; CHECK: call void @recurse
; CHECK-LABEL: define void @kernel
; CHECK-NOT: heddle.exit
; CHECK: call void @recurse
; RUN: heddle-opt %s | FileCheck %s --check-prefix=FIBER
; FIBER: define {{.*}}@heddle_run_thread(ptr
; RUN: not heddle-opt --scheduler=simd %s 2>&1 | FileCheck %s --check-prefix=REFUSED
; REFUSED: the SIMD scheduler cannot run it:

declare void @heddle.exit() convergent
declare i32 @heddle.special(i32)

define internal void @leaf(i32 %n) {
  %last = icmp eq i32 %n, 0
  br i1 %last, label %stop, label %go
stop:
  call void @heddle.exit()
  unreachable
go:
  ret void
}

define internal void @recurse(i32 %n) {
  call void @leaf(i32 %n)
  %less = sub i32 %n, 1
  call void @recurse(i32 %less)
  ret void
}

define void @kernel() {
  %thread = call i32 @heddle.special(i32 0)
  call void @leaf(i32 %thread)
  call void @recurse(i32 %thread)
  ret void
}
