// Defines the functions of entries.def whose API is HEDDLE_API. Each jumps to the runtime's function of its name, with
// its caller's arguments and return address untouched, and looks that up on its first call.
//
// A function's slot is a word for the address, and then its name.

#if defined(__x86_64__)

.macro jump_through slot
  leaq \slot(%rip), %r11
  movq (%r11), %rax
  testq %rax, %rax
  jz first_call
  jmp *%rax
.endm

  .text
first_call:
  .cfi_startproc
  .irp register, rdi, rsi, rdx, rcx, r8, r9, r11
  pushq %\register
  .cfi_adjust_cfa_offset 8
  .endr
  subq $16, %rsp
  .cfi_adjust_cfa_offset 16
  movups %xmm0, (%rsp)  // No function of CUDA's has a second floating-point parameter.
  leaq 8(%r11), %rdi
  call heddle_thin_find
  movups (%rsp), %xmm0
  addq $16, %rsp
  .cfi_adjust_cfa_offset -16
  .irp register, r11, r9, r8, rcx, rdx, rsi, rdi
  popq %\register
  .cfi_adjust_cfa_offset -8
  .endr
  movq %rax, (%r11)
  jmp *%rax
  .cfi_endproc

#else

.macro jump_through slot
  adrp x16, \slot
  add x16, x16, :lo12:\slot
  ldar x17, [x16]
  cbz x17, first_call
  br x17
.endm

  .text
first_call:
  .cfi_startproc
  stp x29, x30, [sp, #-112]!
  .cfi_def_cfa_offset 112
  .cfi_offset x29, -112
  .cfi_offset x30, -104
  stp x0, x1, [sp, #16]
  stp x2, x3, [sp, #32]
  stp x4, x5, [sp, #48]
  stp x6, x7, [sp, #64]
  stp x8, x16, [sp, #80]
  str q0, [sp, #96]
  add x0, x16, #8
  bl heddle_thin_find
  mov x17, x0
  ldr q0, [sp, #96]
  ldp x8, x16, [sp, #80]
  ldp x6, x7, [sp, #64]
  ldp x4, x5, [sp, #48]
  ldp x2, x3, [sp, #32]
  ldp x0, x1, [sp, #16]
  ldp x29, x30, [sp], #112
  stlr x17, [x16]
  br x17
  .cfi_endproc

#endif

.macro trampoline name
  .data
  .balign 8
.Lslot_\name:
  .quad 0
  .asciz "\name"
  .text
  .balign 4
  .globl \name
  .type \name, %function
\name:
  jump_through .Lslot_\name
  .size \name, . - \name
.endm

// The tools' functions go with the runtime API's. Two are functions of the thin library's own.
.macro entry wanted, api, name
  .ifc \api, tool
  entry \wanted, runtime, \name
  .endif
  .ifc \api, \wanted
  .ifnc \name, __cudaRegisterFatBinary
  .ifnc \name, __heddle_check_module
  trampoline \name
  .endif
  .endif
  .endif
.endm

#define HEDDLE_ENTRY(api, name) entry HEDDLE_API, api, name
#include "entries.def"

  .section .note.GNU-stack, "", %progbits
