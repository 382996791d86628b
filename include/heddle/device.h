// Everything that device code may call without an #include. cuda_runtime.h brings this into every CUDA file.
//
// It is parsed twice for each program, so whatever is long lives in devicelib.bc and is only declared here.
#pragma once

#include "../device_types.h"
#include "atomics.h"
#include "builtin_variables.h"
#include "c_library.h"
#include "clusters.h"
#include "float_intrinsics.h"
#include "host_math.h"
#include "integer_intrinsics.h"
#include "math_api.h"
#include "memory_access.h"
#include "min_max.h"
#include "ordered_atomics.h"
#include "packed_intrinsics.h"
#include "synchronization.h"
#include "warp.h"
#include "wide_atomics.h"
