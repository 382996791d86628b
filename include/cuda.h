// The driver API.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define CUDA_VERSION 13000

typedef enum cudaError_enum {
#define __HEDDLE_ERROR(name, driver_name, value, text) driver_name = value,
#define __HEDDLE_RUNTIME_ERROR(name, value, text)
#include "heddle/errors.def"
} CUresult;

#define CU_LAUNCH_PARAM_END ((void*)0x00)
#define CU_LAUNCH_PARAM_BUFFER_POINTER ((void*)0x01)
#define CU_LAUNCH_PARAM_BUFFER_SIZE ((void*)0x02)
