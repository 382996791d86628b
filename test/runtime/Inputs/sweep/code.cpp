// Modules, libraries, links, kernels and launches.
#include <fstream>

#include "sweep.h"

namespace {

#define NO_OPTIONS may(out), may(out), 0

CUlibrary new_library() { return MADE(CUlibrary, cuLibraryLoadData, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0); }

CUlinkState new_link(bool has_code) {
  CUlinkState link;
  NEED(cuLinkCreate(0, nullptr, nullptr, &link));
  if (has_code) NEED(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "module.ptx", 0, nullptr, nullptr));
  return link;
}

void sweep_loading(CUlibrary library) {
  std::ofstream("module.ptx") << kPtx;
  CALL(cuModuleLoad, out, "module.ptx");
  CALL(cuModuleLoadData, out, kPtx);
  CALL(cuModuleLoadDataEx, out, kPtx, 0, may(out), may(out));
  CALL(cuModuleLoadFatBinary, out, kPtx);
  CALL(cuModuleUnload, MADE(CUmodule, cuModuleLoadData, kPtx));
  CALL(cuModuleGetLoadingMode, out);
  CALL(cuModuleGetFunction, out, module, "kernel");
  CALL(cuModuleGetFunctionCount, out, module);
  CALL(cuModuleEnumerateFunctions, out, 1, module);
  CALL(cuModuleGetGlobal, may(out), may(out), module, "variable");
  BOTH(LibraryLoadData, out, kPtx, NO_OPTIONS, NO_OPTIONS);
  BOTH(LibraryLoadFromFile, out, "module.ptx", NO_OPTIONS, NO_OPTIONS);
  BOTH(LibraryUnload, new_library());
  BOTH(LibraryGetKernel, out, library, "kernel");
  BOTH(LibraryGetKernelCount, out, library);
  BOTH(LibraryEnumerateKernels, out, 1, library);
  BOTH(LibraryGetGlobal, may(out), may(out), library, "variable");
  BOTH(LibraryGetManaged, may(out), may(out), library, "managed");
  CALL(cuLibraryGetModule, out, library);
  CALL(cuLinkCreate, 0, may(out), may(out), out);
  CALL(cuLinkAddData, new_link(false), CU_JIT_INPUT_PTX, kPtx, std::strlen(kPtx), may("name"), 0, may(out), may(out));
  CALL(cuLinkAddFile, new_link(false), CU_JIT_INPUT_PTX, "module.ptx", 0, may(out), may(out));
  CALL(cuLinkComplete, new_link(true), out, may(out));
  CALL(cuLinkDestroy, new_link(false));
}

void sweep_attributes(CUkernel of_library) {
  CALL(cuKernelGetFunction, out, of_library);
  CALL(cuKernelGetLibrary, out, of_library);
  CALL(cuKernelGetName, out, of_library);
  CALL(cuKernelGetParamInfo, of_library, 0, out, may(out));
  CALL(cuKernelGetAttribute, out, CU_FUNC_ATTRIBUTE_NUM_REGS, of_library, 0);
  CALL(cuKernelSetAttribute, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1024, of_library, 0);
  CALL(cudaKernelSetAttributeForDevice, of_library, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024, 0);
  CALL(cuKernelSetCacheConfig, of_library, 0, 0);
  CALL(cudaGetKernel, out, host_stub);
  CALL(cudaGetFuncBySymbol, out, host_stub);
  CALL(cudaFuncGetAttributes, out, host_stub);
  CALL(cuFuncGetAttribute, out, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
  CALL(cuFuncGetModule, out, function);
  CALL(cuFuncIsLoaded, out, function);
  CALL(cuFuncLoad, function);
  BOTH(FuncSetAttribute, kernel(), cudaFuncAttributeMaxDynamicSharedMemorySize, 1024);
  BOTH(FuncSetCacheConfig, kernel(), 0);
  BOTH(FuncSetSharedMemConfig, kernel(), 0);
  BOTH(FuncGetName, out, kernel());
  BOTH(FuncGetParamInfo, kernel(), 0, out, may(out));
  BOTH(OccupancyMaxActiveBlocksPerMultiprocessor, out, kernel(), 32, 0);
  BOTH(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags, out, kernel(), 32, 0, 0);
  BOTH(OccupancyAvailableDynamicSMemPerBlock, out, kernel(), 1, 32);
  CUoccupancyB2DSize no_bytes = [](int) { return size_t{0}; };
  CALL(cuOccupancyMaxPotentialBlockSize, out, out, function, may(no_bytes), 0, 0);
  CALL(cuOccupancyMaxPotentialBlockSizeWithFlags, out, out, function, may(no_bytes), 0, 0, 0);
  CUlaunchAttribute pair{CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  pair.value.clusterDim = {2, 1, 1};
  CUlaunchConfig driver_config{2, 1, 1, 32, 1, 1, 0, nullptr, &pair, 1};
  cudaLaunchConfig_t config{2, 32, 0, nullptr, reinterpret_cast<cudaLaunchAttribute*>(&pair), 1};
  CALL(cudaOccupancyMaxActiveClusters, out, kernel(), &config);
  CALL(cudaOccupancyMaxPotentialClusterSize, out, kernel(), &config);
  CALL(cuOccupancyMaxActiveClusters, out, function, &driver_config);
  CALL(cuOccupancyMaxPotentialClusterSize, out, function, &driver_config);

  CUtensorMap map;
  cuuint64_t sizes[] = {16, 4, 4}, strides[] = {16, 64};
  cuuint32_t box[] = {16, 1, 1}, steps[] = {1, 1, 1};
  int corner[] = {0};
  CALL(cuTensorMapEncodeTiled, &map, 0, 3, 256, +sizes, +strides, +box, +steps, 0, 0, 0, 0);
  CALL(cuTensorMapEncodeIm2col, &map, 0, 3, 256, +sizes, +strides, +corner, +corner, 16, 1, +steps, 0, 0, 0, 0);
  CALL(cuTensorMapReplaceAddress, &map, 512);
}

void sweep_launches() {
  CALL(cudaLaunchKernel, host_stub, dim3(), dim3(), kernel_arguments, 0, stream);
  CALL(cudaLaunchCooperativeKernel, host_stub, dim3(), dim3(), kernel_arguments, 0, stream);
  CALL(cudaLaunchKernelExC, to(cudaLaunchConfig_t{}), host_stub, kernel_arguments);
  CALL(cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, stream, kernel_arguments, nullptr);
  CALL(cuLaunchCooperativeKernel, function, 1, 1, 1, 1, 1, 1, 0, stream, kernel_arguments);
  CALL(cuLaunchKernelEx, to(CUlaunchConfig{1, 1, 1, 1, 1, 1}), function, kernel_arguments, nullptr);
  CALL(cuFuncSetBlockShape, function, 1, 1, 1);
  CALL(cuFuncSetSharedSize, function, 0);
  CALL(cuParamSetSize, function, 4);
  CALL(cuParamSeti, function, 0, 1);
  CALL(cuParamSetf, function, 0, 1.0F);
  CALL(cuParamSetv, function, 0, out, 4);
  CALL(cuParamSetTexRef, function, CU_PARAM_TR_DEFAULT, MADE(CUtexref, cuModuleGetTexRef, module, "texture"));
  CALL(cuLaunch, function);
  CALL(cuLaunchGrid, function, 1, 1);
  CALL(cuLaunchGridAsync, function, 1, 1, stream);
}

}  // namespace

void sweep_code() {
  CUlibrary library = new_library();
  sweep_loading(library);
  sweep_attributes(MADE(CUkernel, cuLibraryGetKernel, library, "kernel"));
  sweep_launches();
}
