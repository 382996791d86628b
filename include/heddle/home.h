// Records in each object where Heddle's headers were. That is one place where a program looks for libheddle.so.1, and
// the only one that it knows if it has no kernels, or calls CUDA before they are registered.
#pragma once

#if !defined(__CUDA_ARCH__) && !defined(__CUDACC_RTC__) && defined(__GNUC__)
#ifdef __cplusplus
extern "C" {
#endif
extern char __heddle_header_path[];
__attribute__((weak, used, visibility("hidden"))) char __heddle_header_path[] = __FILE__;
#ifdef __cplusplus
}
#endif
#endif
