// flags: -w
// CUDA 11's references, bound to each kind of resource, with a setting changed after the binding.
#include "Inputs/show.h"

texture<unsigned char, 2, cudaReadModeNormalizedFloat> picture;
texture<int2> pairs;
surface<void, 2> canvas;
__managed__ float seen[2];

__global__ void paint() { surf2Dwrite<unsigned char>(255 * threadIdx.x, canvas, threadIdx.x, 0); }
__global__ void look(int skip) {
  seen[0] = tex2D(picture, 1.25f, 0.5f);
  seen[1] = tex1Dfetch(pairs, skip).y;
}

void show(size_t offset) {
  look<<<1, 1>>>(offset / sizeof(int2));
  MUST(cudaDeviceSynchronize());
  printf("%.2f %g\n", seen[0], seen[1]);
}

int main() {
  cudaArray_t array;
  int2 host[2] = {{1, 2}, {3, 4}}, *device;
  size_t offset;
  MUST(cudaMallocArray(&array, &picture.channelDesc, 2, 1, cudaArraySurfaceLoadStore));
  MUST(cudaMalloc(&device, sizeof host));
  MUST(cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice));
  MUST(cudaBindSurfaceToArray(canvas, array));
  MUST(cudaBindTextureToArray(picture, array));
  SHOW(cudaBindTexture(nullptr, pairs, device + 1));
  MUST(cudaBindTexture(&offset, pairs, device + 1));
  paint<<<1, 2>>>();
  show(offset);
  picture.filterMode = cudaFilterModeLinear;
  show(0);
  MUST(cudaBindTexture2D(nullptr, picture, device, 2, 1, 32));
  show(0);
  SHOW(cudaUnbindTexture(picture));
}
