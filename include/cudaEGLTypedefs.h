// The types of the pointers that cuGetProcAddress gives for the calls of cudaEGL.h.
#pragma once

#include "cudaEGL.h"

#define __HEDDLE_DRIVER_EGL_ROWS
#define __HEDDLE_REFUSED(name, version, topic, parameters) typedef __typeof__(name)* PFN_##name##_v##version;
#include "heddle/refused.def"
