// flags: -Werror all-warnings
// In a template, a constexpr function may have a variable that no constant expression could. Nor does nvcc mind an
// `override` on only some members.
#include <cstdio>

struct Tally {
  __host__ __device__ Tally(int count) : count(count) {}
  int count;
};

namespace inner {
template <class T>
__host__ __device__ constexpr int doubled(T value) {
  Tally tally(value);
  return 2 * tally.count;
}
inline int use_at_once() { return doubled(4); }
}  // namespace inner

struct Base {
  virtual int first() const { return 0; }
  virtual int second() const { return 0; }
};

template <int kLeast>
struct Box : Base {
  int first() const override { return 1; }
  int second() const { return counted(3); }
  static constexpr int counted(int value) {
    if constexpr (kLeast == 0) {
      return value;
    } else {
      Tally tally(value);
      return kLeast + tally.count;
    }
  }
  int after() const { return counted(5); }
};
static_assert(Box<0>::counted(7) == 7);

__global__ void use(int value) { printf("%d\n", inner::doubled(value)); }

int main() {
  printf("%d %d %d\n", inner::use_at_once(), Box<10>().second(), Box<10>().after());
  use<<<1, 1>>>(21);
  return cudaDeviceSynchronize();
}
