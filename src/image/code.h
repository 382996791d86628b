// Device code for one target, and the list of those that images and relocatable objects hold.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "image/target.h"

namespace heddle::image {

struct Code {
  Target target;
  /// PTX, or in a relocatable object LLVM bitcode. Empty if the target was named and Heddle could not compile for it.
  std::string text;
  std::string gpu_text;  ///< PTX with the same symbols, tuned for a GPU. May be empty.
  /// Of a stand-in: the kernels that do nothing here, and something for a target that was named.
  std::vector<std::string> hollow_kernels;
};

std::string write_codes(const std::vector<Code>& codes);
/// Nothing if the bytes are damaged, or hold no code.
std::optional<std::vector<Code>> read_codes(std::string_view bytes);
/// The targets that have code. It copies none of that.
std::vector<Target> read_targets(std::string_view bytes);

/// The code that a GPU takes, or null if none runs there. With `even_if_missing`, the one that it would rather have.
const Code* code_for_gpu(const std::vector<Code>& codes, int capability, bool even_if_missing = false);
/// Requires that some code has text.
const Code& code_for_cpu(const std::vector<Code>& codes, int capability);

}  // namespace heddle::image
