// The context switch of fibers. `fiber.h` declares these functions and lays out a new fiber's first frame.
// No fiber changes the floating-point environment, so a context is only the callee-saved registers.

  .text
  .globl heddle_switch_stack, heddle_start_fiber
  .hidden heddle_switch_stack, heddle_start_fiber
  .type heddle_switch_stack, %function
  .type heddle_start_fiber, %function
  .p2align 4

#if defined(__x86_64__)

heddle_switch_stack:
  push %rbp
  push %rbx
  push %r12
  push %r13
  push %r14
  push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15
  pop %r14
  pop %r13
  pop %r12
  pop %rbx
  pop %rbp
  pop %rcx
  jmp *%rcx  // `ret` would be mispredicted every time.
  .size heddle_switch_stack, . - heddle_switch_stack

heddle_start_fiber:
  .cfi_startproc
  .cfi_undefined %rip  // Backtraces end here.
  mov %r14, %rdi
  call *%r15
  ud2
  .cfi_endproc
  .size heddle_start_fiber, . - heddle_start_fiber

#elif defined(__aarch64__)

heddle_switch_stack:
  stp x19, x20, [sp, #-160]!
  stp x21, x22, [sp, #16]
  stp x23, x24, [sp, #32]
  stp x25, x26, [sp, #48]
  stp x27, x28, [sp, #64]
  stp d8, d9, [sp, #80]
  stp d10, d11, [sp, #96]
  stp d12, d13, [sp, #112]
  stp d14, d15, [sp, #128]
  stp x29, x30, [sp, #144]
  mov x2, sp
  str x2, [x0]
  mov sp, x1
  ldp x21, x22, [sp, #16]
  ldp x23, x24, [sp, #32]
  ldp x25, x26, [sp, #48]
  ldp x27, x28, [sp, #64]
  ldp d8, d9, [sp, #80]
  ldp d10, d11, [sp, #96]
  ldp d12, d13, [sp, #112]
  ldp d14, d15, [sp, #128]
  ldp x29, x30, [sp, #144]
  ldp x19, x20, [sp], #160
  ret
  .size heddle_switch_stack, . - heddle_switch_stack

heddle_start_fiber:
  .cfi_startproc
  .cfi_undefined x30  // Backtraces end here.
  mov x0, x20
  blr x19
  brk #0
  .cfi_endproc
  .size heddle_start_fiber, . - heddle_start_fiber

#else
#error "Heddle runs kernels on x86-64 and aarch64 only"
#endif

  .section .note.GNU-stack, "", %progbits
