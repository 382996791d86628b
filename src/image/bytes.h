// Headers as bytes, and back. Every container is little-endian, like the machines that Heddle runs on.
#pragma once

#include <cstdint>
#include <string_view>

namespace heddle::image {

template <class Header>
std::string_view bytes_of(const Header& header) {
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

/// Gives nothing, or zeros, from the first time that it is asked for more than it has.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(uint64_t count) {
    ran_out_ |= count > rest_.size();
    if (ran_out_) return rest_ = {};
    std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class Header>
  Header take() {
    Header header{};
    take(sizeof header).copy(reinterpret_cast<char*>(&header), sizeof header);
    return header;
  }

  bool at_end() const { return rest_.empty(); }
  bool ran_out() const { return ran_out_; }

 private:
  std::string_view rest_;
  bool ran_out_ = false;
};

}  // namespace heddle::image
