#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>
#include <stdio.h>

static void* find(const char* name, int version) {
  void* function = NULL;
  cuGetProcAddress(name, &function, version, 0, NULL);
  return function;
}

int main(void) {
  CUcontext context;
  CUtensorMap map;
  int started = ((PFN_cuInit_v2000)find("cuInit", 2000))(0);
  int created = ((PFN_cuCtxCreate_v12050)find("cuCtxCreate", 12050))(&context, NULL, 0, 0);
  int replaced = ((PFN_cuTensorMapReplaceAddress_v12000)find("cuTensorMapReplaceAddress", 12000))(&map, NULL);
  printf("init %d, context %d, tensor map %d of %zu bytes, attribute of %zu\n", started, created, replaced, sizeof map,
         sizeof(cudaLaunchAttributeValue));
  return 0;
}
