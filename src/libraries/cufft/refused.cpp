// The parts of cuFFT's extended API that Heddle lacks. Plans are Heddle's own, so a GPU lacks them too.
#include <cufftXt.h>

#include "libraries/common/cpu.h"

#define __HEDDLE_FFT(name, routine, ...)                                                                      \
  extern "C" cufftResult cufftXt##name(__VA_ARGS__) {                                                         \
    heddle::libraries::hint("cufftXt" #name " was refused: Heddle's plans have one device and no callbacks"); \
    return CUFFT_NOT_SUPPORTED;                                                                               \
  }
#include <heddle/fft_refused.def>
