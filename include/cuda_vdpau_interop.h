// The runtime API's calls for VDPAU. Each is refused when it is called.
#pragma once

#include <vdpau/vdpau.h>

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C" {
#endif
#define __HEDDLE_RUNTIME_VDPAU_ROWS
#include "heddle/refused.def"
#ifdef __cplusplus
}
#endif
