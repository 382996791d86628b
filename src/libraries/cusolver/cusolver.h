// What the files of cuSOLVER share. include/heddle/solver_routines.def says which routine serves each function.
#pragma once

#include <cusolverDn.h>

#include "libraries/common/entries.h"

template <>
inline constexpr bool heddle::libraries::kIsHandle<cusolverDnContext> = true;

namespace heddle::cusolver {

using namespace libraries;

Routine on_triangle, trtri, potrs, getrf, getrs, laswp, sytrf, sytri, sytrs, solve;  // linear_systems.cpp
Routine geqrf, orgqr, ormqr, gebrd, orgbr, sytrd, orgtr, ormtr, larft;               // reflectors.cpp
Routine syev, geev, gesvd, gesvdj, gesvda, gesvdr;                                   // spectra.cpp

/// For the dense or the sparse functions, which have handles of their own.
const Library* new_library(const char* prefix, const char* set_stream, const char* destroy);

/// Any of the objects that hold options. LAPACK's direct methods need few of them.
struct Options {
  cudaDataType type = kUntyped;
  int most_iterations = 50;
};

/// Takes the `params` with which most functions of the 64-bit API begin.
inline Call& begin(Call& c) {
  if (c.next_is(Word::Kind::Pointer)) c.skip();
  return c;
}

/// Takes the compute type and the workspaces, where a function has them, and then `info`.
Operand info(Call& c);

}  // namespace heddle::cusolver
