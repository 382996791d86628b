// Apart from the runtime API's, so that a program which does not use these has none that could hide NVIDIA's.
#define HEDDLE_API driver
#include "linkage/trampolines.inc"

// Tells the GPU back end that a libcuda.so.1 is Heddle's.
  .section .rodata
  .balign 4
  .globl __heddle_driver
  .type __heddle_driver, %object
__heddle_driver:
  .long 1
  .size __heddle_driver, 4
