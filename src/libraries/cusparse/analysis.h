// The state behind the infos and the solvers' descriptors.
#pragma once

#include <optional>

#include "libraries/cusparse/matrices.h"

namespace heddle::cusparse {

/// What one call leaves for a later one. Only work touches the optional parts, so they are in stream order.
struct Analysis {
  Descriptor matrix;
  char operation = 'N';
  cudaDataType type = kUntyped;
  /// As on a GPU, a solve uses the values as they were when analysed or last updated.
  std::optional<Rows> rows;
  std::optional<Temporary> values, diagonal;

  int64_t zero_pivot = -1;
  std::optional<std::pair<double, std::complex<double>>>
      boost;               ///< A pivot no larger than the first becomes the second.
  std::vector<int> order;  ///< Where each sorted entry came from.
};

inline std::shared_ptr<Analysis> analysis_of(Descriptor& info) {
  if (!info.analysis) info.analysis = std::make_shared<Analysis>();
  return info.analysis;
}

}  // namespace heddle::cusparse
