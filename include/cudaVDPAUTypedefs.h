// The types of the pointers that cuGetProcAddress gives for the calls of cudaVDPAU.h.
#pragma once

#include "cudaVDPAU.h"

#define __HEDDLE_DRIVER_VDPAU_ROWS
#define __HEDDLE_REFUSED(name, version, topic, parameters) typedef __typeof__(name)* PFN_##name##_v##version;
#include "heddle/refused.def"
