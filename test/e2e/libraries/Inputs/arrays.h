// Device arrays of seeded small whole numbers, on which the order of a sum makes no difference.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define SHOW(...) printf("%s: %d\n", #__VA_ARGS__, int(__VA_ARGS__))
#define MUST(...)                                                                                \
  do {                                                                                           \
    if (int failure = (__VA_ARGS__)) printf("line %d: status %d\n", __LINE__, failure), exit(1); \
  } while (0)

template <class T>
std::vector<T> noise(size_t count, unsigned seed) {
  std::vector<T> values(count);
  for (T& value : values) value = T(int(((seed = seed * 1664525 + 1013904223) >> 12) % 7) - 3);
  return values;
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values) : count_(values.size()) {
    MUST(cudaMalloc(&data_, count_ * sizeof(T)));
    set(values);
  }
  DeviceArray(size_t count, unsigned seed) : DeviceArray(noise<T>(count, seed)) {}
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  operator T*() const { return data_; }
  T* data() const { return data_; }
  void set(const std::vector<T>& values) {
    MUST(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
    MUST(cudaDeviceSynchronize());
  }
  std::vector<T> get() const {
    std::vector<T> values(count_);
    MUST(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }
  /// Of the values rounded to sixteenths.
  unsigned checksum() const {
    unsigned sum = 0;
    for (T value : get()) sum = sum * 1000003 + unsigned(llround(16 * double(value)));
    return sum;
  }

 private:
  size_t count_;
  T* data_ = nullptr;
};
