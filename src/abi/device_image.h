// The container in which an object file or a program carries its device code.
//
// Objects and programs are kept by users, so every later release must load every earlier `version`.
#pragma once

#include <cstdint>

namespace heddle::abi {

inline constexpr char kImageMagic[8] = {'H', 'E', 'D', 'D', 'L', 'E', 'I', 'M'};
inline constexpr uint32_t kImageVersion = 1;

enum ImageFlags : uint32_t {
  kImageDebug = 1,  ///< Built with -G: keep the kernels steppable.
};

/// Little-endian and 8-byte aligned. `home_bytes` of path and `ptx_bytes` of PTX follow, each then ending in a NUL.
/// The PTX may be two texts with a NUL between them. The second then has the same symbols, and is tuned for a GPU.
/// clang's fat binary wrapper, the argument of `__cudaRegisterFatBinary`, points here.
struct ImageHeader {
  char magic[8];
  uint32_t version;
  uint32_t flags;
  uint64_t home_bytes;  ///< The prefix of the Heddle that built the image: one place to look for the kernel compiler.
  uint64_t ptx_bytes;
};

}  // namespace heddle::abi
