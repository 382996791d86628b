// The driver API's calls for VDPAU. Each is refused when it is called.
#pragma once

#include <vdpau/vdpau.h>

#include "cuda.h"

#ifdef __cplusplus
extern "C" {
#endif
#define __HEDDLE_DRIVER_VDPAU_ROWS
#include "heddle/refused.def"
#ifdef __cplusplus
}
#endif
