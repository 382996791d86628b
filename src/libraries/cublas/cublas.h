// What the files of cuBLAS share. include/heddle/blas_routines.def says which routine serves each function.
#pragma once

#include <cublas_api.h>

#include "libraries/common/entries.h"

template <>
inline constexpr bool heddle::libraries::kIsHandle<cublasContext> = true;

namespace heddle::cublas {

using namespace libraries;

inline constexpr Library::Statuses kStatuses{CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED,
                                             CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_EXECUTION_FAILED,
                                             CUBLAS_STATUS_NOT_SUPPORTED};
inline constexpr std::array kVersion{CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};

Routine extreme, norm, dot, axpy, copy_or_swap, scal, rot, rotm, rotg, rotmg;  // level1.cpp
Routine gemv, gbmv, symv, sbmv, ger, syr, syr2, trmv, tbmv, tpttr, trttp;      // level2.cpp
Routine symm, syrk, syr2k, syrkx, trmm, trsm;                                  // level3.cpp
Routine gemm, grouped_gemm;                                                    // gemm.cpp
Routine geam, dgmm, getrf, getrs, getri, matinv, geqrf, gels;                  // extensions.cpp

/// The compute type with its choice of speed or strictness left out, which a CPU does not have.
cublasComputeType_t precision_of(int64_t compute_type);

}  // namespace heddle::cublas
