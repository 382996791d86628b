// A device array that frees itself.
#pragma once

#include <vector>

template <class T>
struct Array {
  explicit Array(int count) : count(count) { cudaMalloc(&data, count * sizeof(T)); }
  Array(const Array&) = delete;
  ~Array() { cudaFree(data); }

  operator T*() const { return data; }
  Array& clear() {
    cudaMemset(data, 0, count * sizeof(T));
    return *this;
  }
  /// Values from 0 to `limit` - 1 that differ between neighbours.
  Array& fill(int limit = 97) {
    std::vector<T> values(count);
    for (int i = 0; i < count; i++) values[i] = T((i * 37 + 11) % limit);
    cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    return *this;
  }

  T* data = nullptr;
  int count;
};
