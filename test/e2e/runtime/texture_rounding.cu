// Views, normalised kinds, borders, odd values and the rounding of linear filtering.
#include <cmath>
#include <cstdio>
#include <initializer_list>

// A kernel makes a plain fetch by itself on the CPU, and the runtime serves one that names a level.
__global__ void fetch(cudaTextureObject_t texture, float x, float y, float* results) {
  results[0] = tex2D<float>(texture, x, y);
  results[1] = tex2DLod<float>(texture, x, y, 0);
}
__global__ void fetch_layer(cudaTextureObject_t texture, int layer, float* results) {
  results[0] = tex1DLayered<float>(texture, 0, layer);
  results[1] = tex1DLayeredLod<float>(texture, 0, layer, 0);
}

float* results;

void print_result() {
  cudaDeviceSynchronize();
  printf(" %.9g%s", results[0], memcmp(results, results + 1, sizeof(float)) ? " (the paths differ)" : "");
}

cudaResourceDesc array_of(cudaChannelFormatDesc format, const void* texels, cudaExtent extent, unsigned flags = 0) {
  cudaResourceDesc resource{};
  cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags);
  size_t rows = extent.height ? extent.height : 1;
  cudaMemcpy3DParms copy{.srcPtr = {const_cast<void*>(texels), extent.width * format.x / 8, extent.width, rows},
                         .dstArray = resource.res.array.array,
                         .extent = {extent.width, rows, extent.depth ? extent.depth : 1},
                         .kind = cudaMemcpyDefault};
  cudaMemcpy3D(&copy);
  return resource;
}

void show(const char* name, cudaResourceDesc resource, cudaTextureDesc sampling, std::initializer_list<float> xs,
          float y = 0.5F, const cudaResourceViewDesc* view = nullptr) {
  cudaTextureObject_t texture = 0;
  printf("%s:", name);
  if (cudaError_t error = cudaCreateTextureObject(&texture, &resource, &sampling, view))
    return void(printf(" %s\n", cudaGetErrorName(error)));
  for (float x : xs) fetch<<<1, 1>>>(texture, x, y, results), print_result();
  puts("");
}

int main() {
  cudaMallocManaged(&results, 2 * sizeof(float));
  const char zeros[16] = {};
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  const cudaTextureDesc plain{}, linear{.filterMode = cudaFilterModeLinear};
  cudaTextureDesc border{{cudaAddressModeBorder}, cudaFilterModeLinear, cudaReadModeNormalizedFloat, 0, {0.3F}};
  show("border of unsigned char", array_of(cudaCreateChannelDesc<unsigned char>(), zeros, {4, 1}), border, {-3, 0.25F});
  show("border of signed char", array_of(cudaCreateChannelDesc<signed char>(), zeros, {4, 1}), border, {-3, 0.25F});
  show("border of short", array_of(cudaCreateChannelDesc<short>(), zeros, {4, 1}), border, {-3, 0.25F});
  border.readMode = cudaReadModeElementType;
  show("border of half", array_of(cudaCreateChannelDescHalf(), zeros, {4, 1}), border, {-3, 0.25F});

  const float odd[] = {1, INFINITY, 1e-40F, -1e-40F, -0.0F, -0.0F, 2e-38F, 0}, counted[] = {1, 2, 3, 4, 5, 6};
  show("odd texels", array_of(floats, odd, {8, 1}), linear, {0.5F, 1, 2.5F, 5, 7});
  const unsigned short tiny_halves[] = {1, 3};
  show("subnormal halves", array_of(cudaCreateChannelDescHalf(), tiny_halves, {2, 1}), linear, {1});
  cudaResourceDesc four = array_of(floats, counted, {4, 1});
  cudaTextureDesc wrap{.filterMode = cudaFilterModeLinear, .normalizedCoords = 1};
  show("odd coordinates, wrapped", four, wrap, {NAN, INFINITY, -1e20F, 5.3F});
  show("odd coordinates, at a border", four, {.addressMode = {cudaAddressModeBorder}, .borderColor = {9}},
       {NAN, INFINITY, -1e-40F, -1e-10F});
  const float corner[] = {0, 0, 0, 256};
  show("a corner's weight is whole steps", array_of(floats, corner, {2, 2}), linear, {0.8F}, 0.5F + 30 / 256.0F);

  const unsigned char bytes[] = {200};
  cudaResourceDesc kind = array_of(cudaCreateChannelDesc<cudaChannelFormatKindSignedNormalized8X1>(), bytes, {1, 1});
  show("normalised kind", kind, {.readMode = cudaReadModeNormalizedFloat}, {0});
  show("normalised kind, as integers", kind, plain, {0});

  cudaResourceViewDesc view{cudaResViewFormatFloat1, 4, 1};
  show("integers viewed as floats", array_of(cudaCreateChannelDesc<int>(), counted, {4, 1}), linear, {1}, 0.5F, &view);
  view.width = 2;
  show("a view of another extent", four, plain, {0}, 0.5F, &view);
  view = {cudaResViewFormatFloat1, 1, 0, 6, 0, 0, 2, 4};
  cudaResourceDesc layers = array_of(floats, counted, {1, 0, 6}, cudaArrayLayered);
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &layers, &plain, &view);
  printf("a view of layers 2 to 4:");
  for (int layer : {0, 1, 3, -1}) fetch_layer<<<1, 1>>>(texture, layer, results), print_result();
  puts("");
}
