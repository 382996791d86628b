// A sparse result whose pattern is found as it is made.
#pragma once

#include <algorithm>

#include "libraries/cusparse/matrices.h"

namespace heddle::cusparse {

using Number = std::complex<double>;

enum class Extent { Offsets, Pattern, Values };

/// A matrix that is made a row at a time, with the columns of each in order.
class Assembly {
 public:
  explicit Assembly(int64_t columns) : sums_(columns), is_present_(columns) {}

  void add(int64_t column, Number value) {
    if (!is_present_[column]) is_present_[column] = true, columns_.push_back(column);
    sums_[column] += value;
  }

  void end_row() {
    auto row = std::span(columns_).subspan(starts_.back());
    std::ranges::sort(row);
    for (int64_t column : row) values_.push_back(std::exchange(sums_[column], 0)), is_present_[column] = false;
    starts_.push_back(count());
  }

  int64_t count() const { return int64_t(columns_.size()); }

  void write(Cpu& cpu, const Descriptor& to, Extent extent, Number kept = 0) {
    auto array = [&](const char* name, Field field, cudaDataType type, size_t length) {
      return Run{cpu.reach(name, reinterpret_cast<char*>(to[field]), length * bytes_of(type)), type};
    };
    auto write_indices = [&](const char* name, Field field, Field type, std::vector<int64_t> indices) {
      for (int64_t& index : indices) index += to[kBase];
      convert({indices.data(), CUDA_R_64I}, array(name, field, index_type(to[type]), indices.size()), indices.size());
    };
    bool is_coo = to[kFormat] == CUSPARSE_FORMAT_COO;
    if (!is_coo && (to[kMajor] || extent != Extent::Offsets))
      write_indices("the result's offsets", kMajor, kMajorType, starts_);
    if (extent == Extent::Offsets) return;
    write_indices("the result's indices", kMinor, kMinorType, columns_);
    if (is_coo) {
      for (size_t row = 0; row + 1 < starts_.size(); ++row)
        std::fill(columns_.begin() + starts_[row], columns_.begin() + starts_[row + 1], row);
      write_indices("the result's rows", kMajor, kMajorType, columns_);
    }
    if (extent == Extent::Pattern) return;
    Run values = array("the result's values", kValues, to.type(), values_.size());
    for (size_t i = 0; kept != 0.0 && i < values_.size(); ++i)
      values_[i] += kept * load(static_cast<char*>(values.first) + i * bytes_of(values.type), values.type);
    convert({values_.data(), CUDA_C_64F}, values, values_.size());
  }

 private:
  std::vector<Number> sums_, values_;
  std::vector<bool> is_present_;
  std::vector<int64_t> starts_{0}, columns_;
};

}  // namespace heddle::cusparse
