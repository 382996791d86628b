// A plain fetch, which a kernel makes by itself on the CPU, gives the bits of one at level 0, which the runtime serves.
#include <random>
#include <vector>

#include "../language/Inputs/expect.h"

// Inside and outside the texture, and often on a boundary between texels.
__device__ float coordinate(unsigned salt, float range) {
  unsigned bits = (blockIdx.x * blockDim.x + threadIdx.x + 1) * salt;
  return (bits & 0x1000 ? (bits >> 26) / 64.0F : bits * 0x1p-32F) * 5 * range - 2 * range;
}

__device__ bool same(uint4 a, uint4 b) { return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w; }
__device__ bool same(float4 a, float4 b) { return same(*reinterpret_cast<uint4*>(&a), *reinterpret_cast<uint4*>(&b)); }

template <class T>
__global__ void compare(cudaTextureObject_t texture, bool layered, float range) {
  float x = coordinate(0x9e3779b9, range), y = coordinate(0x85ebca6b, range), z = coordinate(0xc2b2ae35, range);
  int layer = threadIdx.x % 5;
  EXPECT(layered ? same(tex2DLayered<T>(texture, x, y, layer), tex2DLayeredLod<T>(texture, x, y, layer, 0))
                 : same(tex3D<T>(texture, x, y, z), tex3DLod<T>(texture, x, y, z, 0)));
}

template <class Texel>
void compare_modes(const char* name, cudaTextureReadMode read_mode, bool gives_floats) {
  cudaExtent extent = {7, 4, 3};
  std::vector<unsigned char> bytes(7 * 4 * 3 * sizeof(Texel));
  std::mt19937 random(1);
  for (size_t i = 0; i < bytes.size(); i++) bytes[i] = random() & (i % 4 == 3 ? 0xbf : 0xff);  // No float is a NaN.
  for (bool layered : {false, true}) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaMalloc3DArray(&resource.res.array.array, &format, extent, layered ? cudaArrayLayered : 0);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(bytes.data(), 7 * sizeof(Texel), 7, 4);
    copy.dstArray = resource.res.array.array, copy.extent = extent, copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    for (int choice = 0; choice < (gives_floats ? 16 : 8); choice++) {
      cudaTextureDesc sampling = {};
      for (int axis = 0; axis < 3; axis++) sampling.addressMode[axis] = cudaTextureAddressMode((choice + axis) % 4);
      sampling.normalizedCoords = choice / 4 % 2, sampling.filterMode = cudaTextureFilterMode(choice / 8);
      sampling.readMode = read_mode, sampling.borderColor[0] = 0.5F;
      cudaTextureObject_t texture = 0;
      cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
      (gives_floats ? compare<float4> : compare<uint4>)<<<4, 128>>>(texture, layered,
                                                                    sampling.normalizedCoords ? 1 : 8);
    }
  }
  report(name);
}

// Only some of the channels are used, and the indices run past both ends.
template <int channels>
__global__ void by_index(cudaTextureObject_t texture, const unsigned* words, int count) {
  int i = int(threadIdx.x) - 9;
  auto word = [&](int channel) {
    return i >= 0 && i < count && channel < channels ? words[i * channels + channel] : 0;
  };
  EXPECT(tex1Dfetch<uint4>(texture, i).x == word(0));
  EXPECT(tex1Dfetch<uint4>(texture, i).y == word(1));
  if (channels == 4) EXPECT(tex1Dfetch<uint4>(texture, i).z == word(2));
}

template <class Texel>
void fetch_by_index() {
  constexpr int kCount = 100, kChannels = sizeof(Texel) / 4;
  unsigned* words = managed_zeros<unsigned>(kCount * kChannels);
  for (int i = 0; i < kCount * kChannels; i++) words[i] = i + 1;
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {words, cudaCreateChannelDesc<Texel>(), kCount * sizeof(Texel)};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  by_index<kChannels><<<1, 128>>>(texture, words, kCount);
  report("by index");
}

int main() {
  fetch_by_index<uint1>(), fetch_by_index<uint2>(), fetch_by_index<uint4>();
  compare_modes<float2>("float2", cudaReadModeElementType, true);
  compare_modes<uchar4>("uchar4 as floats", cudaReadModeNormalizedFloat, true);
  compare_modes<short>("short as float", cudaReadModeNormalizedFloat, true);
  compare_modes<char2>("char2", cudaReadModeElementType, false);
  compare_modes<ushort4>("ushort4", cudaReadModeElementType, false);
}
