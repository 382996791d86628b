// The built-in variables. Programs include this for their editor's sake; a CUDA file has them already.
#pragma once

#include "vector_types.h"

#if defined(__CUDA__)
#include "heddle/builtin_variables.h"
#endif
