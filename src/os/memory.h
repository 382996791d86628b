// Address ranges, and what stands behind them. Addresses and sizes are whole pages unless a function says otherwise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "support/status.h"

namespace heddle::os {

size_t page_bytes();
/// `ulimit -f`. It holds for files in memory too, and a write past it ends the process.
std::optional<size_t> file_size_limit();
/// `ulimit -v`.
std::optional<size_t> address_space_limit();

/// Addresses with nothing behind them, at `preferred` if that is free. Null if there is no room.
void* reserve(size_t bytes, void* preferred = nullptr);
/// Fails if any of the range is in use.
bool reserve_exactly(void* at, size_t bytes);
void unreserve(void* at, size_t bytes);

/// Each of these replaces what a range held.
bool map_nothing(void* at, size_t bytes);
bool map_zeros(void* at, size_t bytes);
/// A forked child does not get these two, so that it cannot write to its parent's memory.
bool map_file(void* at, size_t bytes, int file, bool is_accessible = true);
bool map_zeros_twice(void* first, void* second, size_t bytes);
/// Shows the pages at `from` at `to` also. Fails unless they are all of one shared mapping.
bool map_alias(void* from, void* to, size_t bytes);
/// Moves the pages at `from` to `to`, in one step as other threads see it.
bool move_pages(void* from, void* to, size_t bytes);
/// Zeros that `map_alias` accepts. Null if there is no room.
void* map_shareable(size_t bytes);

void prefer_huge_pages(void* at, size_t bytes, bool is_wanted);
/// Gives the pages back. They stay mapped, and read as zeros.
void discard_pages(void* at, size_t bytes, bool are_shared);

/// These take any address and size.
bool is_mapped(const void* at, size_t bytes);
bool is_readable(const void* at);

/// The descriptor of a file of zeros that lives in memory. A failure says which limit to raise.
Result<int> create_memory_file(size_t bytes);
bool is_memory_file(int file);

}  // namespace heddle::os
