// flags: -lnvrtc -lnvJitLink -lnvvm -lcufilt -lcuda
// nvJitLink joins a kernel from NVRTC's -dlto with a function that libNVVM has compiled.
#include <cuda.h>
#include <nvJitLink.h>
#include <nv_decode.h>
#include <nvrtc.h>
#include <nvvm.h>

#include <cstdio>
#include <cstring>
#include <string>

const char kKernel[] = R"(
extern "C" __device__ int twice_plus(const int*);
__global__ void apply(int* x) { *x = twice_plus(x); })";

// With the typed pointers of NVVM IR 2.0.
const char kFunction[] = R"(
target triple = "nvptx64-nvidia-cuda"
declare i32 @twice(i32)
define i32 @twice_plus(i32* %p) {
  %x = load i32, i32* %p
  %doubled = call i32 @twice(i32 %x)
  %sum = add i32 %doubled, 5
  ret i32 %sum
})";
const char kLibrary[] = R"(
define i32 @twice(i32 %x) { %y = shl i32 %x, 1  ret i32 %y }
define void @unused() { ret void })";

template <class Handle, class Size, class Bytes>
std::string fetch(Handle handle, Size get_size, Bytes get_bytes) {
  size_t size = 0;
  get_size(handle, &size);
  std::string bytes(size, 0);
  get_bytes(handle, bytes.data());
  return bytes;
}

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

std::string compile_ir() {
  nvvmProgram program;
  const char *options[] = {"-arch=compute_80", "-ftz=1"}, *wrong[] = {"-ftz=2"};
  nvvmCreateProgram(&program);
  puts(nvvmGetErrorString(nvvmCompileProgram(program, 0, nullptr)));
  nvvmLazyAddModuleToProgram(program, kLibrary, strlen(kLibrary), "library");
  nvvmAddModuleToProgram(program, kFunction, strlen(kFunction), "function");
  puts(nvvmGetErrorString(nvvmCompileProgram(program, 1, wrong)));
  puts(nvvmGetErrorString(nvvmCompileProgram(program, 2, options)));
  std::string ptx = fetch(program, nvvmGetCompiledResultSize, nvvmGetCompiledResult);
  printf("keeps what is unused: %d\n", has(ptx, "unused"));
  nvvmAddModuleToProgram(program, "\nnonsense", 9, "bad.ll");
  printf("%s", nvvmGetErrorString(nvvmVerifyProgram(program, 0, nullptr)));
  printf(", at its line: %d\n", has(fetch(program, nvvmGetProgramLogSize, nvvmGetProgramLog), "bad.ll:2:"));
  nvvmDestroyProgram(&program);
  return ptx;
}

int main() {
  nvrtcProgram program;
  const char *compiling[] = {"-dlto", "-arch=compute_80"}, *linking[] = {"-lto", "-arch=sm_80"};
  nvrtcCreateProgram(&program, kKernel, "kernel.cu", 0, nullptr, nullptr);
  nvrtcCompileProgram(program, 2, compiling);
  std::string lto = fetch(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR), ptx = compile_ir();

  nvJitLinkHandle link;
  printf("no architecture: %d\n", nvJitLinkCreate(&link, 1, linking) == NVJITLINK_ERROR_MISSING_ARCH);
  nvJitLinkDestroy(&link);
  nvJitLinkCreate(&link, 2, linking);
  printf("bitcode is refused: %d\n", nvJitLinkAddData(link, NVJITLINK_INPUT_LTOIR, "BC\xc0\xde", 4, "theirs") != 0);
  nvJitLinkAddData(link, NVJITLINK_INPUT_LTOIR, lto.data(), lto.size(), "kernel");
  bool fails = nvJitLinkComplete(link);
  printf("names what is missing: %d\n",
         fails && has(fetch(link, nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog), "twice_plus"));
  nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, ptx.data(), ptx.size(), "function");
  printf("links: %d\n", nvJitLinkComplete(link) == NVJITLINK_SUCCESS);

  int* x;
  cudaMallocManaged(&x, sizeof *x);
  *x = 10;
  CUmodule module;
  CUfunction kernel;
  void* arguments[] = {&x};
  cuModuleLoadData(&module, fetch(link, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin).data());
  cuModuleGetFunction(&kernel, module, "_Z5applyPi");
  cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  cuCtxSynchronize();
  int status;
  printf("%s gives %d\n", __cu_demangle("_Z5applyPi", nullptr, nullptr, &status), *x);
}
