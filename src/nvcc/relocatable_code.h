// How an object file compiled with -rdc=true carries its device code until device code is linked.
#pragma once

#include <cstdint>
#include <string_view>

#include "nvcc/options.h"

namespace heddle::nvcc {

/// The ELF section. It holds one record for each source file: a header, LLVM bitcode, and zeros to a multiple of 8.
inline constexpr std::string_view kRelocatableSection = ".heddle.relocatable";
inline constexpr char kRelocatableMagic[8] = {'H', 'E', 'D', 'D', 'L', 'E', 'R', 'C'};
inline constexpr uint32_t kRelocatableVersion = 1;

/// The ELF section of a device link's output. It lists the identifiers of the records that were linked.
inline constexpr std::string_view kLinkedSection = ".heddle.linked";

struct RelocatableHeader {
  char magic[8];
  uint32_t version;
  uint32_t image_flags;
  char identifier[32];  ///< Names the function through which the object registers its kernels and variables.
  uint64_t bitcode_bytes;
};

/// The object files and static libraries among a link's inputs (files and `-l` flags) that name either section.
Arguments find_relocatable_code(const Arguments& linker_inputs, const Arguments& library_directories);

}  // namespace heddle::nvcc
