// The types of the pointers that cuGetProcAddress gives for the calls of cudaProfiler.h.
#pragma once

#include "cudaTypedefs.h"
