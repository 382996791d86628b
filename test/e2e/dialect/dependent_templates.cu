// nvcc finds a member template of a dependent type without the `template` keyword.
template <class T>
struct Tile {
  template <int count>
  static __device__ T scaled(T x, T y) {
    return count * x + y;
  }
  template <int count>
  __device__ T shifted(T x) const {
    return x << count;
  }
  template <class Result>
  __device__ Result halved() const {
    return Result(0.5);
  }
};

template <class T, int count>
__global__ void use(Tile<T> tile) {
  T scaled = Tile<T>::scaled<count>(10, 1);
  printf("%d %d %g\n", scaled, tile.shifted<count>(1), (&tile)->halved<double>());
}

int main() {
  use<int, 3><<<1, 1>>>({});
  return cudaDeviceSynchronize();
}
