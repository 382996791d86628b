// flags: -arch=sm_90a -lcuda
// A map that a kernel makes from zeros, or from another map, copies as the one that the host encodes.
#include "Inputs/random_copies.h"

#define REPLACE(field, operands, ...) \
  asm volatile("tensormap.replace.tile." field " [%0], " operands ";" ::"r"(draft), ##__VA_ARGS__ : "memory")
#define CHOOSE(field, chosen, value) \
  if (chosen == value) REPLACE(field ".shared::cta.b1024.b32", #value)
#define AXIS(n)                                                                        \
  if (n < l.rank) {                                                                    \
    REPLACE("box_dim.shared::cta.b1024.b32", #n ", %1", "r"(l.box[n]));                \
    REPLACE("global_dim.shared::cta.b1024.b32", #n ", %1", "r"(unsigned(l.sizes[n]))); \
    REPLACE("element_stride.shared::cta.b1024.b32", #n ", %1", "r"(l.steps[n]));       \
  }
#define STRIDE(n) \
  if (n + 1 < l.rank) REPLACE("global_stride.shared::cta.b1024.b64", #n ", %1", "l"(l.strides[n]))

__global__ void remake(CUtensorMap* map, Layout l, char* memory) {
  __shared__ alignas(128) unsigned words[32];
  words[threadIdx.x] = reinterpret_cast<unsigned*>(map)[threadIdx.x];
  __syncwarp();
  unsigned draft = __cvta_generic_to_shared(words);
  if (threadIdx.x == 0) {
    REPLACE("global_address.shared::cta.b1024.b64", "%1", "l"(memory + l.start));
    REPLACE("rank.shared::cta.b1024.b32", "%1", "r"(l.rank - 1));
    AXIS(0) AXIS(1) AXIS(2) AXIS(3) AXIS(4) STRIDE(0);
    STRIDE(1);
    STRIDE(2);
    STRIDE(3);
    int type = l.type == 8 ? 9 : l.type == 9 ? 10 : l.type == 10 ? 8 : l.type;  // PTX numbers these three otherwise.
#define TYPE(n) CHOOSE("elemtype", type, n)
    TYPE(0);
    TYPE(1);
    TYPE(2);
    TYPE(3);
    TYPE(4);
    TYPE(5);
    TYPE(6);
    TYPE(7);
    TYPE(8);
    TYPE(9);
    TYPE(10);
    TYPE(11);
    TYPE(12);
#define SWIZZLE(n) CHOOSE("swizzle_mode", l.swizzle, n)
    SWIZZLE(0);
    SWIZZLE(1);
    SWIZZLE(2);
    SWIZZLE(3);
    CHOOSE("interleave_layout", l.interleave, 0);
    CHOOSE("interleave_layout", l.interleave, 1);
    CHOOSE("interleave_layout", l.interleave, 2);
    CHOOSE("fill_mode", l.fill, 0);
    CHOOSE("fill_mode", l.fill, 1);
  }
  __syncwarp();
  asm volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;" ::"l"(
          map),
      "r"(draft)
      : "memory");
}

int main() {
  Bench bench;
  CUtensorMap* on_device;
  cudaMalloc(&on_device, sizeof *on_device);
  for (bool from_zeros : {true, false})
    for (int kind : {kLoad, kStore}) {
      int same = 0;
      for (unsigned seed = 0; seed < 40; ++seed) {
        RandomCopy random({"", kind, false, int(seed % 4), 0, -1, seed % 3 == 0}, seed);
        CUtensorMap map{};
        if (!from_zeros) Layout().encode(&map, bench.device_tensor);
        cudaMemcpy(on_device, &map, sizeof map, cudaMemcpyHostToDevice);
        remake<<<1, 32>>>(on_device, random.layout, bench.device_tensor);
        cudaMemcpy(&map, on_device, sizeof map, cudaMemcpyDeviceToHost);
        if (cudaError_t error = bench.run(map, random.copy))
          return printf("seed %u: %s\n", seed, cudaGetErrorName(error));
        std::vector<uint16_t> made = bench.result;
        bench.run(random.layout, random.copy);
        same += made == bench.result;
      }
      printf("%s, from %s: %d of 40 alike\n", kind == kLoad ? "loads" : "stores", from_zeros ? "zeros" : "another map",
             same);
    }
}
