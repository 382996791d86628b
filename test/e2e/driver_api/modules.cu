// flags: -lcuda -lnvrtc
// Device code that arrives at run time: PTX, NVRTC, linking, modules and libraries.
#define NVRTC_GET_TYPE_NAME 1
#include <nvrtc.h>

#include <cstring>
#include <string>

#include "Inputs/checks.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define HEADER ".version 7.0\n.target sm_75\n.address_size 64\n"

// Both have a private `step` and a private `bias`, and the weak `twice` yields to the strong one.
const char kCaller[] = HEADER R"(
.extern .func (.param .b32 r) helper(.param .b32 x);
.extern .global .u32 shared_count;
.global .u32 bias = 1, unused = 2;
.func (.param .b32 r) step() { .reg .b32 %r; ld.global.u32 %r, [bias]; st.param.b32 [r], %r; ret; }
.weak .func (.param .b32 r) twice() { st.param.b32 [r], 0; ret; }
.visible .entry linked(.param .u64 out) {
  .reg .b32 %r; .reg .b64 %a;
  .param .b32 x; .param .b32 y;
  ld.param.u64 %a, [out];
  call (y), step, (); ld.param.b32 %r, [y]; st.u32 [%a], %r;
  st.param.b32 [x], 5; call (y), helper, (x); ld.param.b32 %r, [y]; st.u32 [%a+4], %r;
  call (y), twice, (); ld.param.b32 %r, [y]; st.u32 [%a+8], %r;
  ld.global.u32 %r, [shared_count]; st.u32 [%a+12], %r;
  ret;
})";
const char kCallee[] = HEADER R"(
.visible .global .u32 shared_count = 77;
.global .u32 bias = 100;
.func (.param .b32 r) step() { .reg .b32 %r; ld.global.u32 %r, [bias]; st.param.b32 [r], %r; ret; }
.visible .func (.param .b32 r) twice() { st.param.b32 [r], 2; ret; }
.visible .func (.param .b32 r) helper(.param .b32 x) {
  .reg .b32 %r<2>; .param .b32 y;
  call (y), step, (); ld.param.b32 %r0, [y]; ld.param.b32 %r1, [x];
  add.s32 %r0, %r0, %r1; st.param.b32 [r], %r0;
  ret;
})";

const char kSource[] = R"(
#include "parts/scale.h"
typedef long long int64_t;
namespace std { template <bool, class T = void> struct enable_if {}; }
#ifndef __CUDACC_RTC__
#error not NVRTC
#endif
static __constant__ int secret;
static __device__ int written;
namespace space { __constant__ int offset = 3; }
template <class T, int N> __global__ void fill(T* out) { out[threadIdx.x] = scale(threadIdx.x) + N + space::offset; }
extern "C" __global__ void pair(int* out, int first) { int values[] = {PAIR}; out[0] = first; out[1] = written = values[1] + secret; }
)";

CUdeviceptr out;

void launch(CUfunction function, int threads) {
  void* arguments[] = {&out};
  OK(cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr));
}

CUresult link(std::initializer_list<const char*> inputs, CUmodule* module, std::string* errors) {
  char log[512] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, (void*)sizeof log};
  CUlinkState state;
  OK(cuLinkCreate(2, options, values, &state));
  CUresult result = CUDA_SUCCESS;
  for (const char* ptx : inputs)
    if (!result)
      result = cuLinkAddData(state, CU_JIT_INPUT_PTX, (void*)ptx, strlen(ptx) + 1, "part", 0, nullptr, nullptr);
  void* image;
  size_t bytes;
  if (!result) result = cuLinkComplete(state, &image, &bytes);
  if (!result) OK(cuModuleLoadData(module, std::string((char*)image, bytes).data()));
  OK(cuLinkDestroy(state));
  *errors = log;
  return result;
}

void linking() {
  CUmodule module;
  CUfunction function;
  std::string log;
  OK(link({kCaller, kCallee}, &module, &log));
  OK(cuModuleGetFunction(&function, module, "linked"));
  launch(function, 1);
  show_words("linked", out, 4);
  OK(cuModuleUnload(module));
  bool failed = link({kCaller}, &module, &log);
  printf("undefined: %d %d\n", failed, log.find("helper") != log.npos || log.find("shared_count") != log.npos);
  failed = link({kCaller, kCallee, kCallee}, &module, &log);
  printf("defined twice: %d\n", failed);
  show("no file", cuModuleLoad(&module, "/nonexistent.ptx"));
  show("no code", cuModuleLoadData(&module, "neither PTX nor a cubin, though long enough to have the header of one"));
}

std::string compile(const char* architecture, std::string* kernel, std::string* variable) {
  const char *header = "inline __device__ int scale(int x) { return x * SCALE; }", *name = "parts/scale.h";
  const char* options[] = {architecture, "-D SCALE=10", "-DPAIR=8,9", "--fmad=false", "-lineinfo"};
  std::string type, code;
  OK(nvrtcGetTypeName<int>(&type));
  std::string expression = "fill<" + type + ", 100>";
  nvrtcProgram program;
  const char* lowered;
  OK(nvrtcCreateProgram(&program, kSource, "fill.cu", 1, &header, &name));
  OK(nvrtcAddNameExpression(program, expression.c_str()));
  OK(nvrtcAddNameExpression(program, "&space::offset"));
  puts(nvrtcGetErrorString(nvrtcGetLoweredName(program, "&space::offset", &lowered)));
  OK(nvrtcCompileProgram(program, 5, options));
  puts(nvrtcGetErrorString(nvrtcGetLoweredName(program, "pair", &lowered)));
  OK(nvrtcGetLoweredName(program, expression.c_str(), &lowered));
  *kernel = lowered;
  OK(nvrtcGetLoweredName(program, "&space::offset", &lowered));
  *variable = lowered;
  size_t bytes;
  OK(nvrtcGetCUBINSize(program, &bytes));
  code.resize(bytes);
  OK(nvrtcGetCUBIN(program, &code[0]));
  OK(nvrtcDestroyProgram(&program));
  return code;
}

void libraries() {
  int major, minor;
  OK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
  OK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
  std::string name, variable,
      cubin = compile(("-arch=sm_" + std::to_string(major * 10 + minor)).c_str(), &name, &variable);
  printf("%s %s\n", name.c_str(), variable.c_str());
  CUlibrary library;
  CUkernel kernel, pair;
  unsigned count;
  OK(cuLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(cuLibraryGetKernelCount(&count, library));
  show("no kernel", cuLibraryGetKernel(&kernel, library, "absent"));
  OK(cuLibraryGetKernel(&kernel, library, name.c_str()));
  OK(cuLibraryGetKernel(&pair, library, "pair"));
  size_t offset, bytes;
  OK(cuKernelGetParamInfo(pair, 1, &offset, &bytes));
  printf("%u kernels; a parameter at %zu of %zu\n", count, offset, bytes);
  CUdeviceptr constant;
  OK(cuLibraryGetGlobal(&constant, &bytes, library, variable.c_str()));
  OK(cuMemsetD32(constant, 4, 1));
  launch((CUfunction)kernel, 3);
  show_words("a library's kernel", out, 3);

  // Each context has its own variables.
  CUcontext other;
  OK(cuCtxCreate(&other, nullptr, 0, 0));
  OK(cuLibraryGetGlobal(&constant, &bytes, library, variable.c_str()));
  show_words("in another context", constant, 1);
  OK(cuCtxDestroy(other));

  CUfunction function;
  OK(cuKernelGetFunction(&function, pair));
  OK(cuLibraryGetGlobal(&constant, &bytes, library, "secret"));
  OK(cuMemsetD32(constant, 20, 1));
  OK(cuFuncSetBlockShape(function, 1, 1, 1));
  OK(cuParamSetv(function, 0, &out, sizeof out));
  OK(cuParamSeti(function, 8, 6));
  OK(cuParamSetSize(function, 12));
  OK(cuLaunchGrid(function, 1, 1));
  show_words("a launch in steps", out, 2);
  OK(cuLibraryGetGlobal(&constant, &bytes, library, "written"));
  show_words("a static variable", constant, 1);
  int grid, block;
  OK(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, nullptr, 0, 256));
  printf("best block: %d\n", block);
  OK(cuLibraryUnload(library));
}

void through_the_runtime() {
  const char* ptx =
      HEADER ".visible .entry nine(.param .u64 p) { .reg .b64 %a; ld.param.u64 %a, [p]; st.u32 [%a], 9; }";
  cudaLibrary_t library;
  cudaKernel_t kernel;
  OK(cudaLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(cudaLibraryGetKernel(&kernel, library, "nine"));
  void* arguments[] = {&out};
  OK(cudaLaunchKernel((const void*)kernel, 1, 1, arguments, 0, nullptr));
  show_words("through the runtime", out, 1);
  cudaLibraryGetKernel(&kernel, library, "absent");
  printf("its last error: %d\n", cudaGetLastError());
  void* found;
  int count = 0;
  OK(cudaGetDriverEntryPointByVersion("cuDeviceGetCount", &found, 12000, cudaEnableDefault));
  OK(((decltype(&cuDeviceGetCount))found)(&count));
  printf("an entry point: %d\n", count > 0);
}

void mistakes() {
  nvrtcProgram program;
  OK(nvrtcCreateProgram(&program, "\n__global__ void k() { missing(); }", "mistake.cu", 0, nullptr, nullptr));
  const char* option = "--no-such-option";
  puts(nvrtcGetErrorString(nvrtcCompileProgram(program, 1, &option)));
  puts(nvrtcGetErrorString(nvrtcCompileProgram(program, 0, nullptr)));
  size_t bytes;
  OK(nvrtcGetProgramLogSize(program, &bytes));
  std::string log(bytes, 0);
  OK(nvrtcGetProgramLog(program, &log[0]));
  printf("the log has the place: %d\n", log.find("mistake.cu:2") != log.npos || log.find("mistake.cu(2)") != log.npos);
}

int main() {
  CUcontext context;
  OK(cuInit(0));
  OK(cuCtxCreate(&context, nullptr, 0, 0));
  OK(cuMemAlloc(&out, 64));
  linking();
  libraries();
  through_the_runtime();
  mistakes();
}
