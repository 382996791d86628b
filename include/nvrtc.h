// NVRTC: compiles CUDA C++ to PTX while a program runs. Link with -lnvrtc.
#pragma once
#define __NVRTC_H__

#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
#define __HEDDLE_NVRTC_RESULT(name) name,
#include "heddle/nvrtc_results.def"
} nvrtcResult;

typedef struct _nvrtcProgram* nvrtcProgram;

const char* nvrtcGetErrorString(nvrtcResult result);
nvrtcResult nvrtcVersion(int* major, int* minor);
nvrtcResult nvrtcGetNumSupportedArchs(int* count);
nvrtcResult nvrtcGetSupportedArchs(int* architectures);

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int numHeaders,
                               const char* const* headers, const char* const* includeNames);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program);
nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* expression);
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int numOptions, const char* const* options);

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* bytes);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* bytes);
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx);
// The cubin is a container of PTX, which only Heddle's driver API loads.
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* bytes);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin);
nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** loweredName);
// The callback is asked before and after a compilation, and cancels it by returning 1.
nvrtcResult nvrtcSetFlowCallback(nvrtcProgram program, int (*callback)(void*, void*), void* payload);

// Heddle makes no LTO IR, OptiX IR or precompiled headers. These answer as for a program that asked for none.
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t* bytes);
nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char* ir);
nvrtcResult nvrtcGetOptiXIRSize(nvrtcProgram program, size_t* bytes);
nvrtcResult nvrtcGetOptiXIR(nvrtcProgram program, char* ir);
nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program);
nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram program, size_t* bytes);
nvrtcResult nvrtcGetPCHHeapSize(size_t* bytes);
nvrtcResult nvrtcSetPCHHeapSize(size_t bytes);

#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && defined(NVRTC_GET_TYPE_NAME) && NVRTC_GET_TYPE_NAME
#include <cxxabi.h>

#include <string>
#include <typeinfo>

inline nvrtcResult nvrtcGetTypeName(const std::type_info& type, std::string* result) {
  if (!result) return NVRTC_ERROR_INVALID_INPUT;
  char* name = abi::__cxa_demangle(type.name(), NULL, NULL, NULL);
  if (!name) return NVRTC_ERROR_INTERNAL_ERROR;
  *result = name;
  free(name);
  return NVRTC_SUCCESS;
}

// `typeid` drops a type's outermost `const` and reference, but not those of a template's argument.
template <class T>
struct __heddle_type_name {};

template <class T>
nvrtcResult nvrtcGetTypeName(std::string* result) {
  nvrtcResult status = nvrtcGetTypeName(typeid(__heddle_type_name<T>), result);
  if (status != NVRTC_SUCCESS) return status;
  size_t first = result->find('<') + 1;
  *result = result->substr(first, result->size() - 1 - first);
  return NVRTC_SUCCESS;
}
#endif
