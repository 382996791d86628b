// From nvcc's options to clang's command line, for each of the two passes over a CUDA file.
#pragma once

#include <cstdint>
#include <string>

#include "nvcc/options.h"

namespace heddle::frontend {

using nvcc::Arguments;
using nvcc::Options;

enum class Side : uint8_t { Host, Device };

struct ClangFlags {
  Arguments language;  ///< Those that can change what the prelude means. They select its precompiled copy.
  Arguments file;      ///< The rest.
};

ClangFlags clang_flags(const Options& options, Side side, const std::string& source);

/// The header that every CUDA file includes first.
std::string prelude_path();

/// Tells the source file apart from the others in a program, also from itself under other flags.
std::string unit_identifier(const Options& options, const std::string& source);

}  // namespace heddle::frontend
