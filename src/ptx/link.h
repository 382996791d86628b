// Joins PTX modules into one, as text, so that a GPU's driver can take the result too.
#pragma once

#include <span>
#include <string>

#include "support/status.h"

namespace heddle::ptx {

struct LinkInput {
  std::string name;  ///< For messages.
  std::string text;  ///< Must pass `parse_declarations`.
};

/// A strong definition beats a weak one, and a module's private names stay its own. Functions that no kernel or
/// variable reaches are dropped. Line numbers are kept, and other debug information is not.
///
/// Fails on a name with two strong definitions, or with none where the loader does not provide one.
Result<std::string> link(std::span<const LinkInput> inputs);

}  // namespace heddle::ptx
