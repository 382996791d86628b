// One of FFTW's plans, as a plan of cuFFT and the copies around it.
#pragma once

#include <cufftw.h>

#include <vector>

namespace heddle::cufftw {

struct Arrays {
  cufftType type;
  void *in, *out;
  int sign = 0;
};

/// Each of FFTW's ways of describing a layout comes to this one: lengths with strides, the slowest first.
using Dimensions = std::vector<fftw_iodim64>;

/// The layout of `plan_many`, where an array without `embed` is dense, or padded for a real transform in place.
Dimensions dimensions_of(const Arrays& arrays, int rank, const int* n, const int* inembed, int istride,
                         const int* onembed, int ostride);

/// Null, after a line that says why, if cuFFT cannot do it.
void* make_plan(const Arrays& arrays, const Dimensions& dimensions, const Dimensions& batches);
void destroy_plan(void* plan);

/// Waits for the result. Null stands for the plan's own array. FFTW's calls cannot fail, so a failure ends the process.
void execute(void* plan, void* in, void* out);

}  // namespace heddle::cufftw
