// Texel formats, filtering, layers, cubes, mipmaps, gathers and surfaces.
#include <vector>

#include "Inputs/show.h"

__managed__ float4 out[16];

enum class Kind { Plain, Gather, Layered, Cube, Level, Gradient, Volume, Linear };

__global__ void fetch(Kind kind, cudaTextureObject_t t) {
  int i = threadIdx.x;
  float x = i * 0.37f - 0.3f, u = x / 2, step = i * 0.09f;
  const float3 directions[] = {{1, .6f, .2f},   {-1, .6f, .2f}, {.6f, 1, .2f},
                               {.6f, -1, -.2f}, {.6f, .2f, 1},  {.6f, -.2f, -1}};
  float3 d = directions[i % 6];
  switch (kind) {
    case Kind::Plain: out[i] = tex2D<float4>(t, x, 0.8f); break;
    case Kind::Gather: out[i] = tex2Dgather<float4>(t, x, 1.2f, 1); break;
    case Kind::Layered: out[i] = tex2DLayered<float4>(t, 1.5f, 0.5f, i); break;
    case Kind::Cube: out[i] = texCubemap<float4>(t, d.x, d.y, d.z); break;
    case Kind::Level: out[i] = tex2DLod<float4>(t, u, 0.3f, i * 0.375f); break;
    case Kind::Gradient: out[i] = tex2DGrad<float4>(t, 0.1f, 0.1f, make_float2(step, 0), make_float2(0, 0.1f)); break;
    case Kind::Volume: out[i] = tex3D<float4>(t, 0.75f, 1.25f, 0.25f * i); break;
    case Kind::Linear: out[i] = tex1Dfetch<float4>(t, i - 1); break;
  }
}

__global__ void use_surface(cudaSurfaceObject_t s) {
  surf2Dwrite(make_short2(-5, 6), s, 4, 1);
  surf2Dwrite(make_short2(7, 8), s, 400, -3, cudaBoundaryModeClamp);
  surf2Dwrite(make_short2(9, 9), s, 8, 0, cudaBoundaryModeZero);
}

__global__ void read_surface(cudaSurfaceObject_t s) {
  out[0] =
      make_float4(surf2Dread<short2>(s, 4, 1).x, surf2Dread<short2>(s, 4, 0).y,
                  surf2Dread<short>(s, 6, 9, cudaBoundaryModeClamp), surf2Dread<int>(s, -4, 0, cudaBoundaryModeZero));
}

void print(const char* label, int count, bool all_channels) {
  MUST(cudaDeviceSynchronize());
  printf("%s:", label);
  for (int i = 0; i < count; ++i)
    all_channels ? printf(" (%.4g %.4g %.4g %.4g)", out[i].x, out[i].y, out[i].z, out[i].w) : printf(" %.4g", out[i].x);
  printf("\n");
}

template <class T>
void fill(cudaArray_t array, std::vector<T> texels) {
  cudaMemcpy3DParms copy = {};
  MUST(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
  copy.extent.depth += !copy.extent.depth;
  copy.srcPtr =
      make_cudaPitchedPtr(texels.data(), copy.extent.width * sizeof(T), copy.extent.width, copy.extent.height);
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  MUST(cudaMemcpy3D(&copy));
}

template <class T>
cudaResourceDesc array_of(std::vector<T> texels, size_t depth = 0, unsigned flags = 0,
                          cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
  cudaResourceDesc resource = {};
  MUST(cudaMalloc3DArray(&resource.res.array.array, &format, {2, 2, depth}, flags));
  fill(resource.res.array.array, texels);
  return resource;
}

void sample(const char* label, Kind kind, const cudaResourceDesc& resource, const cudaTextureDesc& sampling,
            bool all_channels = false) {
  cudaTextureObject_t texture;
  MUST(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  fetch<<<1, 8>>>(kind, texture);
  print(label, all_channels ? 4 : 8, all_channels);
  MUST(cudaDestroyTextureObject(texture));
}

std::vector<float> counting(int count, float first = 0) {
  std::vector<float> values;
  for (int i = 0; i < count; ++i) values.push_back(first + i);
  return values;
}

int main() {
  cudaTextureDesc point = {}, linear = {}, unit = {}, border = {};
  linear.filterMode = border.filterMode = cudaFilterModeLinear;
  unit.readMode = cudaReadModeNormalizedFloat;
  border.addressMode[0] = cudaAddressModeBorder;
  border.borderColor[0] = 512;
  cudaResourceDesc floats = array_of<float>({0, 256, 0, 256});
  sample("weights in 256ths", Kind::Plain, floats, linear);
  sample("border colour", Kind::Plain, floats, border);
  sample("missing channels", Kind::Plain, array_of<float2>({{1, 2}, {3, 4}, {5, 6}, {7, 8}}), point, true);
  sample("signed bytes", Kind::Plain, array_of<signed char>({-128, 64, 0, 0}), unit);
  sample("unsigned shorts", Kind::Plain, array_of<unsigned short>({65535, 1000, 0, 0}), unit);
  sample("halves", Kind::Plain, array_of<unsigned short>({0xc100, 0x0001, 0, 0}, 0, 0, cudaCreateChannelDescHalf()),
         point);
  sample("gather", Kind::Gather, array_of<float2>({{1, 2}, {3, 4}, {5, 6}, {7, 8}}, 0, cudaArrayTextureGather), point,
         true);
  sample("layers", Kind::Layered, array_of(counting(12), 3, cudaArrayLayered), point);
  sample("volume", Kind::Volume, array_of(counting(8), 2), linear);

  cudaTextureDesc normalized = {};
  normalized.normalizedCoords = 1;
  normalized.maxMipmapLevelClamp = 2;
  sample("cube", Kind::Cube, array_of(counting(24), 6, cudaArrayCubemap), normalized);

  cudaResourceDesc mipmap = {cudaResourceTypeMipmappedArray};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  MUST(cudaMallocMipmappedArray(&mipmap.res.mipmap.mipmap, &format, {4, 4, 0}, 3));
  for (int level = 0; level < 3; ++level) {
    cudaArray_t array;
    MUST(cudaGetMipmappedArrayLevel(&array, mipmap.res.mipmap.mipmap, level));
    fill(array, counting(16 >> 2 * level, 128 * level));
  }
  sample("nearest level", Kind::Level, mipmap, normalized);
  sample("level from gradients", Kind::Gradient, mipmap, normalized);
  normalized.mipmapFilterMode = cudaFilterModeLinear;
  normalized.disableTrilinearOptimization = 1;
  sample("blended levels", Kind::Level, mipmap, normalized);

  cudaResourceDesc memory = {cudaResourceTypeLinear};
  memory.res.linear = {nullptr, format, 4 * sizeof(float)};
  MUST(cudaMalloc(&memory.res.linear.devPtr, 1024));
  MUST(cudaMemcpy(memory.res.linear.devPtr, counting(8, 1).data(), 32, cudaMemcpyHostToDevice));
  sample("linear memory", Kind::Linear, memory, point);

  cudaSurfaceObject_t surface;
  cudaResourceDesc shorts = array_of(std::vector<short2>(4), 0, cudaArraySurfaceLoadStore);
  MUST(cudaCreateSurfaceObject(&surface, &shorts));
  use_surface<<<1, 1>>>(surface);
  read_surface<<<1, 1>>>(surface);
  print("surface", 1, true);

  cudaTextureObject_t texture;
  cudaArray_t array;
  cudaChannelFormatDesc three = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindUnsigned);
  SHOW(cudaCreateTextureObject(&texture, &shorts, &linear, nullptr));
  SHOW(cudaCreateTextureObject(&texture, &floats, &unit, nullptr));
  SHOW(cudaCreateSurfaceObject(&surface, &floats));
  SHOW(cudaMallocArray(&array, &three, 4, 4));
  SHOW(cudaMallocArray(&array, &format, 1 << 20, 4));
  SHOW(cudaMemcpy2DToArray(floats.res.array.array, 4, 0, out, 8, 8, 1, cudaMemcpyDefault));
  memory.res.linear.devPtr = static_cast<char*>(memory.res.linear.devPtr) + 4;
  SHOW(cudaCreateTextureObject(&texture, &memory, &point, nullptr));
}
