// The kernel compiler: from one kernel of a PTX module to machine code that abi/kernel_abi.h describes.
#pragma once

#include <string>
#include <variant>

#include "compiler/options.h"
#include "support/status.h"

namespace heddle::ptx {
struct Module;
}

namespace heddle::compiler {

/// Thread IR as text, whose kernel is the function `kernel`.
struct ThreadIrText {
  std::string text;
};

using Source = std::variant<const ptx::Module*, ThreadIrText>;

/// Quick code of the SIMD scheduler is a table, so it has no assembly to show.
enum class Product { SharedObject, Assembly, Llvm };

/// What to make, and how to let a person or a test watch.
struct Request {
  Product product = Product::SharedObject;
  std::string stop_after;  ///< A pass, after which the product is the IR as it stands.
  bool verify_each = false;
  bool time_passes = false;  ///< On standard error.
  Tier* tier = nullptr;      ///< If set, is told whether the code is quick or tuned.
};

Result<std::string> compile_kernel(const Source& source, const Options& options, const Request& request = {});

}  // namespace heddle::compiler
