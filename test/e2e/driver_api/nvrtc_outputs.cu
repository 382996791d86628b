// flags: -lnvrtc
// What a program that was not compiled for them has of NVRTC's other outputs, and cancelling.
#include <nvrtc.h>

#include <cstdio>

int main() {
  nvrtcProgram program;
  nvrtcCreateProgram(&program, "__global__ void k() {}", "k.cu", 0, nullptr, nullptr);
  int answer = 0;
  nvrtcSetFlowCallback(program, [](void* payload, void*) { return *static_cast<int*>(payload); }, &answer);
  puts(nvrtcGetErrorString(nvrtcCompileProgram(program, 0, nullptr)));
  size_t lto = 1, optix = 1;
  int status = nvrtcGetLTOIRSize(program, &lto) | nvrtcGetOptiXIRSize(program, &optix);
  printf("%d: %zu and %zu bytes, %s\n", status, lto, optix, nvrtcGetErrorString(nvrtcGetPCHCreateStatus(program)));
  answer = 1;
  puts(nvrtcGetErrorString(nvrtcCompileProgram(program, 0, nullptr)));
}
