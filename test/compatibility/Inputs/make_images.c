// usage: make_images SOURCE CUBIN LINKED. Writes the images that NVRTC and the driver's linker make.
#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>

static char text[1 << 16];

static int save(const char* path, const void* bytes, size_t count) {
  FILE* file = fopen(path, "wb");
  return !file || fwrite(bytes, 1, count, file) != count || fclose(file);
}

int main(int argc, char** argv) {
  const char* option = "-arch=sm_80";
  nvrtcProgram program;
  CUcontext context;
  CUlinkState link;
  void* linked;
  size_t bytes;
  return argc != 4 || !fread(text, 1, sizeof text - 1, fopen(argv[1], "rb")) ||
         nvrtcCreateProgram(&program, text, argv[1], 0, NULL, NULL) || nvrtcCompileProgram(program, 1, &option) ||
         nvrtcGetCUBINSize(program, &bytes) || nvrtcGetCUBIN(program, text) || save(argv[2], text, bytes) ||
         cuInit(0) || cuCtxCreate(&context, NULL, 0, 0) || cuLinkCreate(0, NULL, NULL, &link) ||
         cuLinkAddData(link, CU_JIT_INPUT_CUBIN, text, bytes, "", 0, NULL, NULL) ||
         cuLinkComplete(link, &linked, &bytes) || save(argv[3], linked, bytes);
}
