#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

namespace heddle::check {

/// The blocks that checked code has taken from the host's heap. Safe to use from many threads.
class HostHeap {
 public:
  struct Block {
    uint64_t address, bytes;
  };

  /// Made on first use, and never destroyed.
  static HostHeap& get();

  void add(uint64_t address, uint64_t bytes);
  void remove(uint64_t address);
  std::optional<Block> holding(uint64_t address);
  /// Slow. Comes before a block is read or blamed.
  bool is_still_allocated(const Block& block);

 private:
  struct Record {
    uint64_t bytes;
    /// The allocator's word before the block. Unchecked code may free a block unseen, and this then mostly changes.
    uint64_t header;
  };

  std::mutex mutex_;
  std::map<uint64_t, Record> blocks_;
};

}  // namespace heddle::check
