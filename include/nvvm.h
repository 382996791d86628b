// libNVVM: compiles NVVM IR to PTX. Link with -lnvvm.
#pragma once
#define NVVM_H

#include <stdlib.h>

typedef enum {
  NVVM_SUCCESS,
  NVVM_ERROR_OUT_OF_MEMORY,
  NVVM_ERROR_PROGRAM_CREATION_FAILURE,
  NVVM_ERROR_IR_VERSION_MISMATCH,
  NVVM_ERROR_INVALID_INPUT,
  NVVM_ERROR_INVALID_PROGRAM,
  NVVM_ERROR_INVALID_IR,
  NVVM_ERROR_INVALID_OPTION,
  NVVM_ERROR_NO_MODULE_IN_PROGRAM,
  NVVM_ERROR_COMPILATION,
  NVVM_ERROR_CANCELLED
} nvvmResult;

typedef struct _nvvmProgram* nvvmProgram;

#ifdef __cplusplus
extern "C" {
#endif
const char* nvvmGetErrorString(nvvmResult result);
nvvmResult nvvmVersion(int* major, int* minor);
nvvmResult nvvmIRVersion(int* majorIR, int* minorIR, int* majorDbg, int* minorDbg);
nvvmResult nvvmCreateProgram(nvvmProgram* program);
nvvmResult nvvmDestroyProgram(nvvmProgram* program);
nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char* buffer, size_t size, const char* name);
nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char* buffer, size_t size, const char* name);
nvvmResult nvvmCompileProgram(nvvmProgram program, int numOptions, const char** options);
nvvmResult nvvmVerifyProgram(nvvmProgram program, int numOptions, const char** options);
nvvmResult nvvmGetCompiledResultSize(nvvmProgram program, size_t* size);
nvvmResult nvvmGetCompiledResult(nvvmProgram program, char* buffer);
nvvmResult nvvmGetProgramLogSize(nvvmProgram program, size_t* size);
nvvmResult nvvmGetProgramLog(nvvmProgram program, char* buffer);
#ifdef __cplusplus
}
#endif
