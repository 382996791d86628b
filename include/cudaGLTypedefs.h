// The types of the pointers that cuGetProcAddress gives for the calls of cudaGL.h.
#pragma once

#include "cudaGL.h"

#define __HEDDLE_DRIVER_GL_ROWS
#define __HEDDLE_REFUSED(name, version, topic, parameters) typedef __typeof__(name)* PFN_##name##_v##version;
#include "heddle/refused.def"
