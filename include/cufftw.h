// FFTW 3's interface over cuFFT, for arrays of the host or of the device. Link with -lcufftw -lcufft.
#pragma once
#define _CUFFTW_H_

#include <stddef.h>
#include <stdio.h>

#include "cufft.h"

#define FFTW_FORWARD (-1)
#define FFTW_INVERSE 1
#define FFTW_BACKWARD 1

// A plan never touches its arrays until it runs, so these change nothing. Nor is an input kept from a complex-to-real
// transform, unless it is the host's.
#define FFTW_ESTIMATE 0x01
#define FFTW_MEASURE 0x02
#define FFTW_PATIENT 0x03
#define FFTW_EXHAUSTIVE 0x04
#define FFTW_WISDOM_ONLY 0x05
#define FFTW_DESTROY_INPUT 0x08
#define FFTW_PRESERVE_INPUT 0x0c
#define FFTW_UNALIGNED 0x10

#if !defined(__cplusplus) && defined(_Complex_I) && defined(complex) && defined(I)
typedef double _Complex fftw_complex;
typedef float _Complex fftwf_complex;
#else
typedef double fftw_complex[2];
typedef float fftwf_complex[2];
#endif

typedef struct {
  int n, is, os;
} fftw_iodim, fftwf_iodim;
typedef struct {
  ptrdiff_t n, is, os;
} fftw_iodim64, fftwf_iodim64;
typedef void *fftw_plan, *fftwf_plan;

// What follows the arrays is the sign, where there is one, and the flags.
#define __HEDDLE_TRANSFORM(fftw, kind, In, Out, ...)                                                                   \
  void* fftw##_plan_##kind##_1d(int n, In* in, Out* out, __VA_ARGS__);                                                 \
  void* fftw##_plan_##kind##_2d(int n0, int n1, In* in, Out* out, __VA_ARGS__);                                        \
  void* fftw##_plan_##kind##_3d(int n0, int n1, int n2, In* in, Out* out, __VA_ARGS__);                                \
  void* fftw##_plan_##kind(int rank, const int* n, In* in, Out* out, __VA_ARGS__);                                     \
  void* fftw##_plan_many_##kind(int rank, const int* n, int batch, In* in, const int* inembed, int istride, int idist, \
                                Out* out, const int* onembed, int ostride, int odist, __VA_ARGS__);                    \
  void* fftw##_plan_guru_##kind(int rank, const fftw_iodim* dims, int batch_rank, const fftw_iodim* batch_dims,        \
                                In* in, Out* out, __VA_ARGS__);                                                        \
  void* fftw##_plan_guru64_##kind(int rank, const fftw_iodim64* dims, int batch_rank, const fftw_iodim64* batch_dims,  \
                                  In* in, Out* out, __VA_ARGS__);                                                      \
  void fftw##_execute_##kind(void* plan, In* in, Out* out);
#define __HEDDLE_PRECISION(fftw, Real)                                                    \
  __HEDDLE_TRANSFORM(fftw, dft, fftw##_complex, fftw##_complex, int sign, unsigned flags) \
  __HEDDLE_TRANSFORM(fftw, dft_r2c, Real, fftw##_complex, unsigned flags)                 \
  __HEDDLE_TRANSFORM(fftw, dft_c2r, fftw##_complex, Real, unsigned flags)                 \
  void fftw##_execute(void* plan);                                                        \
  void fftw##_destroy_plan(void* plan);                                                   \
  void* fftw##_malloc(size_t bytes);                                                      \
  void fftw##_free(void* memory);                                                         \
  void fftw##_cleanup(void);                                                              \
  void fftw##_set_timelimit(double seconds);                                              \
  void fftw##_export_wisdom_to_file(FILE* file);                                          \
  int fftw##_import_wisdom_from_file(FILE* file);

#ifdef __cplusplus
extern "C" {
#endif
__HEDDLE_PRECISION(fftw, double)
__HEDDLE_PRECISION(fftwf, float)
#ifdef __cplusplus
}
#endif
#undef __HEDDLE_TRANSFORM
#undef __HEDDLE_PRECISION
