// flags: -lcuda
// Streams write words and wait for them. Each wait comes before what ends it, so it must not hold other streams up.
#include <cuda.h>

#include <cstdio>

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

cudaStream_t first, second;
CUdeviceptr flag;
int* digits;

void show(const char* name) {
  cudaError_t status = cudaDeviceSynchronize();
  int seen = 0;
  cudaMemcpy(&seen, digits, sizeof seen, cudaMemcpyDeviceToHost);
  cudaMemset(digits, 0, sizeof seen);
  cudaDeviceSynchronize();
  printf("%s: %d, %s\n", name, seen, cudaGetErrorName(status));
}

template <class Word, class Function>
void hand_over(const char* name, Function write, Function wait, unsigned how, Word value, Word unmet, Word met) {
  write(second, flag, unmet, 0);
  wait(second, flag, value, how);
  append<<<1, 1, 0, second>>>(digits, 2);
  // The second stream has set the word by the time the first sees it.
  wait(first, flag, unmet, CU_STREAM_WAIT_VALUE_EQ);
  append<<<1, 1, 0, first>>>(digits, 1);
  write(first, flag, met, 0);
  show(name);
}

template <class Word, class Function>
void each_condition(Function write, Function wait) {
  Word top = Word{1} << (8 * sizeof(Word) - 1);
  hand_over<Word>("at least, past the wrap", write, wait, CU_STREAM_WAIT_VALUE_GEQ, Word(-2), Word(-3), 1);
  hand_over<Word>("equal", write, wait, CU_STREAM_WAIT_VALUE_EQ, top + 5, 5, top + 5);
  hand_over<Word>("and", write, wait, CU_STREAM_WAIT_VALUE_AND, top, top - 1, top);
  hand_over<Word>("nor", write, wait, CU_STREAM_WAIT_VALUE_NOR, top - 1, top + 1, 2);
}

int main() {
  cudaMalloc(reinterpret_cast<void**>(&flag), 8);
  cudaMalloc(&digits, sizeof *digits);
  cudaMemset(reinterpret_cast<void*>(flag), 0, 8);
  cudaMemset(digits, 0, sizeof *digits);
  append<<<1, 1>>>(digits, 1);  // A GPU may wait for its streams when it first loads a kernel.
  show("loaded");
  for (cudaStream_t* stream : {&first, &second}) cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
  each_condition<cuuint32_t>(cuStreamWriteValue32, cuStreamWaitValue32);
  each_condition<cuuint64_t>(cuStreamWriteValue64, cuStreamWaitValue64);

  volatile int* pinned = nullptr;  // A flag, and the data that it guards.
  cudaMallocHost(const_cast<int**>(&pinned), 2 * sizeof(int));
  int* data = const_cast<int*>(pinned + 1);
  *pinned = 0;
  cuStreamWaitValue32(first, CUdeviceptr(pinned), 1, CU_STREAM_WAIT_VALUE_EQ);
  append<<<1, 1, 0, first>>>(data, 2);
  cuStreamWriteValue32(first, CUdeviceptr(pinned), 2, 0);
  printf("while it waits: %s\n", cudaGetErrorName(cudaStreamQuery(first)));
  *data = 1;
  __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
  while (__atomic_load_n(pinned, __ATOMIC_ACQUIRE) != 2) {
  }
  printf("to the host and back: %d\n", *data);
  cudaDeviceSynchronize();

  CUstreamBatchMemOpParams batch[3] = {};
  batch[0].waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, flag, {7}, CU_STREAM_WAIT_VALUE_EQ};
  batch[1].memoryBarrier = {CU_STREAM_MEM_OP_BARRIER};
  batch[2].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, flag, {0}};
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(second, cudaStreamCaptureModeGlobal);
  cuStreamBatchMemOp(second, 3, batch, 0);
  append<<<1, 1, 0, second>>>(digits, 2);
  cudaStreamEndCapture(second, &graph);
  cudaGraphInstantiate(&exec, graph);
  for (int round = 0; round < 2; round++) {
    cudaGraphLaunch(exec, second);
    append<<<1, 1, 0, first>>>(digits, 1);
    cuStreamWriteValue32(first, flag, 7, 0);
    show("captured");
  }
  CUgraphNode root;
  size_t count = 1;
  CUDA_BATCH_MEM_OP_NODE_PARAMS params{};
  cuGraphGetRootNodes(graph, &root, &count);
  cuGraphBatchMemOpNodeGetParams(root, &params);
  printf("the node has %u steps, and waits for %u\n", params.count, params.paramArray[0].waitValue.value);
  printf("misaligned %d, pageable %d, flush %d\n", cuStreamWriteValue64(first, flag + 4, 0, 0),
         cuStreamWriteValue32(first, CUdeviceptr(&count), 0, 0),
         cuStreamWaitValue32(first, flag, 0, CU_STREAM_WAIT_VALUE_FLUSH));
  cudaFree(digits), cudaFree(reinterpret_cast<void*>(flag)), cudaFreeHost(data - 1);
}
