// flags: -lcuda
// Contexts, memory, streams, graphs and entry points of the driver API, and how it shares a process with the runtime.
#include <unistd.h>

#include <cstring>
#include <thread>

#include "Inputs/checks.h"

__global__ void add(int* data, int amount) { data[threadIdx.x] += amount; }
__global__ void fetch(int* out, cudaTextureObject_t texture) {
  out[threadIdx.x] = tex2D<float>(texture, threadIdx.x + 1.0f, 1.5f);
}

CUcontext current() {
  CUcontext context;
  OK(cuCtxGetCurrent(&context));
  return context;
}

CUfunction function_of(const void* kernel) {
  cudaFunction_t function;
  OK(cudaGetFuncBySymbol(&function, kernel));
  return function;
}

void contexts() {
  CUdevice device;
  show("before cuInit", cuDeviceGet(&device, 0));
  OK(cuInit(0));
  show("no such device", cuDeviceGet(&device, 99));
  CUcontext first, second, popped;
  show("pop nothing", cuCtxPopCurrent(&popped));
  OK(cuCtxCreate(&first, nullptr, 0, 0));
  OK(cuCtxCreate(&second, nullptr, 0, 0));
  CUdeviceptr memory;
  CUstream stream;
  OK(cuMemAlloc(&memory, 64));
  OK(cuStreamCreate(&stream, 0));
  OK(cuCtxPopCurrent(&popped));
  printf("a stack: %d %d\n", popped == second, current() == first);
  std::thread([&] {
    CUdeviceptr other;
    show("another thread allocates", cuMemAlloc(&other, 64));
    show("another thread waits", cuStreamSynchronize(stream));
    show("another thread frees", cuMemFree(memory));
    printf("and still has no context: %d\n", current() == nullptr);
  }).join();
  OK(cuCtxDestroy(second));
  OK(cuCtxDestroy(first));
  printf("destroying pops: %d\n", current() == nullptr);

  unsigned flags;
  int active[3];
  OK(cuDevicePrimaryCtxRetain(&first, 0));
  OK(cuDevicePrimaryCtxRetain(&first, 0));
  for (int& state : active) {
    OK(cuDevicePrimaryCtxGetState(0, &flags, &state));
    if (state) OK(cuDevicePrimaryCtxRelease(0));
  }
  printf("the primary context counts references: %d %d %d\n", active[0], active[1], active[2]);
  OK(cuDevicePrimaryCtxRetain(&first, 0));
  OK(cuCtxSetCurrent(first));
  void* from_runtime;
  OK(cudaMalloc(&from_runtime, 64));
  OK(cuDevicePrimaryCtxRelease(0));
  show("the runtime holds one too", cuMemFree((CUdeviceptr)from_runtime));
  show("no bytes", cuMemAlloc(&memory, 0));
  printf("the runtime's last error: %d\n", cudaGetLastError());
}

void memory() {
  CUdeviceptr rows, base;
  size_t pitch, bytes;
  OK(cuMemAllocPitch(&rows, &pitch, 16, 3, 4));
  OK(cuMemsetD2D32(rows, pitch, 7, 4, 3));
  OK(cuMemsetD16(rows + pitch, 1, 2));
  int host[3][2] = {};
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = rows, copy.srcPitch = pitch, copy.srcY = 1;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = host, copy.dstPitch = 8;
  copy.WidthInBytes = 8, copy.Height = 2;
  OK(cuMemcpy2D(&copy));
  printf("rows: %d %d, %d %d, %d\n", host[0][0], host[0][1], host[1][0], host[1][1], host[2][0]);
  show("a misaligned fill", cuMemsetD32(rows + 2, 0, 1));
  OK(cuMemGetAddressRange(&base, &bytes, rows + 5));
  printf("range: %d %d\n", base == rows, bytes >= 3 * pitch);

  unsigned type = 9, managed = 9;
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void* answers[] = {&type, &managed};
  show("one attribute of plain memory", cuPointerGetAttribute(&type, asked[0], (CUdeviceptr)host));
  OK(cuPointerGetAttributes(2, asked, answers, (CUdeviceptr)host));
  printf("several: %u\n", type);
  OK(cuMemAllocManaged(&base, 64, CU_MEM_ATTACH_GLOBAL));
  OK(cuPointerGetAttributes(2, asked, answers, base));
  printf("managed: %u %u\n", type, managed & 0xff);
  OK(cuMemFree(base));
  show("freed twice", cuMemFree(base));

  CUarray array;
  CUDA_ARRAY_DESCRIPTOR shape = {4, 2, CU_AD_FORMAT_FLOAT, 1};
  OK(cuArrayCreate(&array, &shape));
  float texels[] = {0, 0, 0, 0, 10, 20, 40, 80};
  copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = texels, copy.srcPitch = 16;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY, copy.dstArray = array, copy.WidthInBytes = 16, copy.Height = 2;
  OK(cuMemcpy2D(&copy));
  CUDA_RESOURCE_DESC resource = {};
  resource.res.array.hArray = array;
  CUDA_TEXTURE_DESC sampling = {{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP}, CU_TR_FILTER_MODE_LINEAR};
  CUtexObject texture;
  OK(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  fetch<<<1, 4>>>((int*)rows, texture);
  show_words("filtered", rows, 4);
  OK(cuTexObjectDestroy(texture));
  OK(cuArrayDestroy(array));
}

void virtual_memory() {
  CUmemAllocationProp properties = {
      CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t page;
  CUdeviceptr start;
  CUmemGenericAllocationHandle first, second, imported;
  OK(cuMemGetAllocationGranularity(&page, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  show("part of a page", cuMemCreate(&first, page / 2, &properties, 0));
  OK(cuMemAddressReserve(&start, 4 * page, 0, 0, 0));
  OK(cuMemCreate(&first, page, &properties, 0));
  OK(cuMemCreate(&second, page, &properties, 0));
  int file;
  OK(cuMemExportToShareableHandle(&file, first, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  OK(cuMemImportFromShareableHandle(&imported, (void*)(size_t)file, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  close(file);
  OK(cuMemMap(start, page, 0, first, 0));
  OK(cuMemMap(start + page, page, 0, second, 0));
  OK(cuMemMap(start + 2 * page, page, 0, imported, 0));
  show("mapped twice", cuMemMap(start, page, 0, second, 0));
  for (auto handle : {first, second, imported}) OK(cuMemRelease(handle));
  OK(cuMemSetAccess(start, 3 * page, &access, 1));
  OK(cuMemsetD32(start + page - 8, 5, 4));
  add<<<1, 3>>>((int*)(start + page - 8), 1);
  show_words("across two mappings", start + page - 8, 4);
  show_words("through another", start + 3 * page - 8, 2);
  OK(cuMemUnmap(start, 3 * page));
  OK(cuMemAddressFree(start, 4 * page));
}

void graphs() {
  CUdeviceptr data;
  CUstream stream;
  OK(cuMemAlloc(&data, 16));
  OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CUgraph graph;
  CUgraphExec exec;
  CUgraphNode fill, kernel, copy;
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuMemsetD32Async(data, 1, 4, stream));
  OK(cuStreamEndCapture(stream, &graph));
  size_t count = 1;
  OK(cuGraphGetNodes(graph, &fill, &count));
  int amount = 2;
  void* arguments[] = {&data, &amount};
  CUDA_KERNEL_NODE_PARAMS launch = {function_of((void*)add), 1, 1, 1, 2, 1, 1, 0, arguments};
  OK(cuGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
  CUDA_MEMCPY3D move = {};
  move.srcMemoryType = move.dstMemoryType = CU_MEMORYTYPE_DEVICE, move.srcDevice = data, move.dstDevice = data + 12;
  move.WidthInBytes = 4, move.Height = move.Depth = 1;
  OK(cuGraphAddMemcpyNode(&copy, graph, &kernel, 1, &move, current()));
  CUgraphNodeParams any = {CU_GRAPH_NODE_TYPE_MEMCPY};
  any.memcpy.copyCtx = current(), any.memcpy.copyParams = move, any.memcpy.copyParams.dstDevice = data + 8;
  OK(cuGraphAddNode(&copy, graph, &fill, nullptr, 1, &any));
  OK(cuGraphAddDependencies(graph, &kernel, &copy, nullptr, 1));
  OK(cuGraphInstantiate(&exec, graph, 0));
  amount = 40;
  OK(cuGraphExecKernelNodeSetParams(exec, kernel, &launch));
  OK(cuGraphLaunch(exec, stream));
  OK(cuStreamSynchronize(stream));
  show_words("a graph", data, 4);
}

void entry_points() {
  CUdriverProcAddressQueryResult status;
  void *found, *newer;
  OK(cuGetProcAddress("cuCtxCreate", &found, 3020, 0, &status));
  OK(cuGetProcAddress("cuCtxCreate", &newer, 13000, 0, &status));
  CUcontext context;
  OK(((CUresult (*)(CUcontext*, unsigned, CUdevice))found)(&context, 0, 0));
  printf("an older form: %d %d\n", found != newer, current() == context);
  OK(cuCtxDestroy(context));
  OK(cuGetProcAddress("cuNothing", &found, 13000, 0, &status));
  printf("unknown: %d %d\n", found == nullptr, status);
  OK(cuGetProcAddress("cuStreamGetId", &found, 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, &status));
  unsigned long long null_id, own_id, legacy_id;
  OK(((decltype(&cuStreamGetId))found)(nullptr, &null_id));
  OK(cuStreamGetId(CU_STREAM_PER_THREAD, &own_id));
  OK(cuStreamGetId(nullptr, &legacy_id));
  printf("the thread's own stream: %d %d\n", null_id == own_id, null_id != legacy_id);
}

int main() {
  contexts();
  memory();
  virtual_memory();
  graphs();
  entry_points();
}
