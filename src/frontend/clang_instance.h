// Setting clang up from a command line, with its diagnostics held back for the caller.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontend/clang_flags.h"

namespace clang {
class CompilerInstance;
}

namespace heddle::frontend {

/// Rendered diagnostics, each with its notes. Both passes find most faults, and the user should read each once.
using Messages = std::vector<std::string>;

/// A compiler that is ready to execute an action on `source`, or null. It appends to `messages` while it lives.
///
/// A `-f` or `-m` flag that only g++ knows is left out with a warning.
std::unique_ptr<clang::CompilerInstance> create_clang(const Arguments& flags, const std::string& source,
                                                      Messages& messages);

/// Records of each file that the compiler has read, for `nvcc::record_sources`.
std::string stamps_of_sources(const clang::CompilerInstance& compiler);

/// Writes the preprocessed source to `output`, where "-" is standard output.
bool preprocess(const Arguments& flags, const std::string& source, const std::string& output, Messages& messages);

/// The flags that give a file the prelude: precompiled for `language_flags` if it can be, else as text.
///
/// A copy is looked for in the install, then in the user's cache, and is used only while every header in it is as it
/// was. A missing one is written to the cache, or to the install if `HEDDLE_PRECOMPILE_IN_PLACE` is set.
Arguments prelude_flags(const Arguments& language_flags);

}  // namespace heddle::frontend
