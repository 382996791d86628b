#pragma once

#include <algorithm>
#include <string_view>

namespace heddle::check {

/// Whether a source file is the system's, CCCL's or a framework's, so that a finding in it belongs at the line that
/// calls it. Heddle's own headers are known by their folder instead.
inline bool is_library_path(std::string_view path) {
  // A project may bring its own copy of CCCL.
  constexpr std::string_view kFolders[] = {
      "/usr/include/",     "/include/c++/",     "/lib/clang/",     "/cub/agent/",         "/cub/block/",
      "/cub/detail/",      "/cub/device/",      "/cub/thread/",    "/cub/warp/",          "/cub/util_",
      "/thrust/detail/",   "/thrust/iterator/", "/thrust/system/", "/include/cuda/__",    "/cuda/std/",
      "/triton/language/", "/numba/cuda/",      "/torch/include/", "/cupy/_core/include/"};
  return std::ranges::any_of(kFolders, [&](std::string_view folder) { return path.find(folder) != path.npos; });
}

}  // namespace heddle::check
