// How an object file compiled with -rdc=true carries its device code until device code is linked.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "image/code.h"
#include "support/status.h"

namespace heddle::image {

/// The ELF section that holds a `Unit` for each source file.
inline constexpr std::string_view kRelocatableSection = ".heddle.relocatable";
/// The ELF section of a device link's output. It lists the identifiers of the units that were linked.
inline constexpr std::string_view kLinkedSection = ".heddle.linked";
inline constexpr size_t kIdentifierBytes = 32;

struct Unit {
  std::string identifier;   ///< Names the function through which the object registers its kernels and variables.
  std::vector<Code> codes;  ///< LLVM bitcode. Where there is only one, its target is left to the bitcode to say.
  bool debug = false;
};

std::string write_unit(const Unit& unit);
/// A linker may have joined the sections of several objects.
Result<std::vector<Unit>> read_units(std::string_view section);

}  // namespace heddle::image
