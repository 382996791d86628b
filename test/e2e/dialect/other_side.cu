// flags: --expt-relaxed-constexpr -Werror all-warnings
// Code may name a function of the other side as long as this side does not call it.
#include <stdexcept>
#include <string>
#include <utility>

short on_host() { return 2; }
__device__ double on_device(int x) { return x + 0.5 * blockDim.x; }
__device__ constexpr int width() { return 4; }
constexpr int kWidth = width();

inline __device__ int never_used() { return on_host(); }

#ifdef __CUDA_ARCH__
__device__
#endif
    int on_each(int x) {
  return x + 1;
}

constexpr int checked(int x) { return x < 0 ? throw std::out_of_range("negative") : x; }

#pragma nv_exec_check_disable
__host__ __device__ int spared(bool is_host) { return is_host ? on_host() : 3; }

namespace device {
template <class T>
__device__ T triple(T x) {
  return 3 * x * blockDim.x;
}
}  // namespace device
template <class T>
T triple(T x) {
  return 3 * x;
}
template int device::triple(int);
template <>
__device__ char triple(char) {
  return 'a' + blockDim.x;
}

template <class T>
struct Named {
  Named();
  __host__ __device__ int length() const { return name.size(); }
  __device__ int lane() const { return __ffs(__activemask()); }
  std::string name = "four";
};
template <class T>
Named<T>::Named() = default;
template struct Named<int>;

template <class T>
__global__ void show(T x) {
  decltype(std::declval<T>() * on_host()) product = x * sizeof(on_host());
  printf("%g %d %d %d %d %c\n", product, on_each(kWidth), checked(x), spared(x < 0), device::triple(2), triple('x'));
}

int main(int count, char**) {
  decltype(on_device(0)) half = 0.5;
  double (*address)(int) = on_device;
  printf("%g %d %d %d %d\n", half, address != nullptr, on_each(count), count * width(), Named<int>().length());
  show<<<1, 1>>>(1.5f);
  return cudaDeviceSynchronize();
}
