// Buffers in host memory.
#pragma once

inline void finish() {}

template <class T>
class Buffer {
 public:
  explicit Buffer(const std::vector<T>& values)
      : data_(static_cast<T*>(std::aligned_alloc(64, (values.size() * sizeof(T) + 63) / 64 * 64))),
        count_(values.size()) {
    if (!data_) fail("aligned_alloc", 0);
    std::copy(values.begin(), values.end(), data_);
  }
  explicit Buffer(size_t count) : Buffer(std::vector<T>(count)) {}

  operator T*() const { return data_; }
  std::vector<T> read() const { return {data_, data_ + count_}; }

 private:
  T* data_;
  size_t count_;
};
