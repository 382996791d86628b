#include "backend/cpu/engine/device_printf.h"

#include <cstdio>
#include <cstring>
#include <string_view>
#include <utility>

namespace heddle::cpu {
namespace {

class Formatter {
 public:
  Formatter(const char* format, const std::byte* values, int64_t memory_offset)
      : rest_(format), values_(values), memory_offset_(memory_offset) {}

  Printed run() && {
    while (*rest_) {
      printed_.text += take(std::strcspn(rest_, "%"));
      if (*rest_) convert();
    }
    return std::move(printed_);
  }

 private:
  /// `%[flags][width][.precision][size]type`
  void convert() {
    const char* start = rest_++;
    std::string specification = "%";
    specification += take_any_of("-+ #0'");
    specification += take_number();
    if (*rest_ == '.') {
      ++rest_;
      if (std::string precision = take_number(); !precision.starts_with('-')) specification += "." + precision;
    }
    std::string size(take_any_of("hlLjzt"));
    char type = *rest_;
    if (type) ++rest_;

    auto is_one_of = [&](std::string_view types) { return types.find(type) != std::string_view::npos; };
    if (type == '%') {
      printed_.text += '%';
    } else if (is_one_of("diouxX") && !size.empty() && size[0] != 'h') {
      append(specification + "ll" + type, next<long long>());
    } else if (is_one_of("diouxX")) {
      append(specification + size.substr(0, 2) + type, next<int>());
    } else if (type == 'c') {
      append(specification + type, next<int>());
    } else if (is_one_of("fFeEgGaA")) {
      append(specification + type, next<double>());
    } else if (type == 'p') {
      append(specification + type, next<void*>());
    } else if (type == 's') {
      auto address = next<uint64_t>();
      append(specification + type, address ? reinterpret_cast<const char*>(address + memory_offset_) : "(null)");
    } else {
      printed_.text.append(start, rest_);
    }
  }

  std::string_view take(size_t length) { return {std::exchange(rest_, rest_ + length), length}; }
  std::string_view take_any_of(const char* letters) { return take(std::strspn(rest_, letters)); }

  std::string take_number() {
    if (*rest_ != '*') return std::string(take_any_of("0123456789"));
    ++rest_;
    return std::to_string(next<int>());
  }

  template <class T>
  T next() {
    offset_ = (offset_ + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    T value{};
    if (values_) std::memcpy(&value, values_ + offset_, sizeof(T));
    offset_ += sizeof(T);
    ++printed_.arguments;
    return value;
  }

  template <class T>
  void append(const std::string& specification, T value) {
    int length = std::snprintf(nullptr, 0, specification.c_str(), value);
    if (length <= 0) return;
    size_t end = printed_.text.size();
    printed_.text.resize(end + length);
    std::snprintf(&printed_.text[end], length + 1, specification.c_str(), value);
  }

  const char* rest_;
  const std::byte* values_;
  size_t offset_ = 0;
  int64_t memory_offset_;
  Printed printed_;
};

}  // namespace

Printed format_device_printf(const char* format, const std::byte* values, int64_t memory_offset) {
  return Formatter(format, values, memory_offset).run();
}

}  // namespace heddle::cpu
