// flags: -w
// What nvcc leaves unchecked in a template, and the constants that it accepts.
struct Later;
template <int kStep>
__device__ int advance(Later* later) {
  __shared__ int copy;
  copy = later->count;
  return copy + kStep;
}
struct Later {
  int count;
};

template <class T>
struct Base {
  static constexpr int kSize = sizeof(T);
  template <class... Unused>
  using Same = T;
  struct Cell {
    T value;
  };
  template <int kFactor>
  __device__ T operator()(T x) const {
    return kFactor * x;
  }
  __device__ T negated(T x) const { return -x; }
  __device__ int constness(T) const { return 1; }
  __device__ int constness(T) { return 0; }
  static __device__ int plain() { return 1; }
  void never_instantiated() { this->no_such_member(); }
};

template <class T>
struct Derived : Base<T> {
  __device__ int from_mutable(T x) { return constness(x); }
  __device__ int from_const(T x) const { return constness(x); }
  __device__ void show(const Base<T>& base, T x) const {
    using Same = typename Base<T>::Same<>;
    constexpr int through_this = this->kSize;
    char bytes[base.kSize];
    int through_reference = sizeof bytes + Base<T>::Cell().value;
    printf("%d %d %d %d %d %d\n", int(sizeof(Same)), through_this, through_reference, base.operator()<3>(x), negated(x),
           Base<T>::template plain());
  }
};

template <class T>
struct Outer {
  struct Inner : Base<T> {
    template <class U>
    __device__ int from_mutable(U x) {
      return constness(x);
    }
  };
};

enum Small { kZero, kOne };
constexpr Small kBeyond = static_cast<Small>(5);

__global__ void use(Later later) {
  const float side = 1.5f;
  __shared__ char alignas(16) cells[int(side * 4)];
  printf("%d %d %d\n", advance<2>(&later), int(sizeof cells), kBeyond);
  Derived<short>().show({}, 7);
  printf("%d %d\n", Derived<short>().from_mutable(0), Derived<short>().from_const(0));
  printf("%d\n", Outer<short>::Inner().from_mutable(short(0)));
}

int main() {
  use<<<1, 1>>>({40});
  return cudaDeviceSynchronize();
}
