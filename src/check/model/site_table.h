// What the front end knows about a checked module's events. It travels in the PTX, as text.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "abi/check_abi.h"
#include "ptx/module.h"
#include "support/status.h"

namespace heddle::check {

struct SiteInfo {
  abi::CheckEvent event{};
  uint32_t flags = 0;  ///< `abi::SiteFlags`
  uint32_t bytes = 0;
  uint32_t alignment = 1;
  /// Of a barrier, how many branches it is under. Of a collective, which operation it is.
  uint32_t detail = 0;
  uint32_t file = 0;
  uint32_t line = 0;  ///< In the user's code. It is 0 if none of the callers is the user's.
  uint32_t column = 0;
  uint32_t call = 0;  ///< The inlined call that it lies in: 1 + an index into `SiteTable::calls`, or 0.
};

struct InlinedCall {
  uint32_t file = 0, line = 0, column = 0;
  uint32_t call = 0;  ///< The one around it, which comes earlier in the table.

  auto operator<=>(const InlinedCall&) const = default;
};

struct ParameterField {
  uint32_t parameter = 0;
  uint32_t offset = 0;
};

struct KernelFacts {
  std::string symbol;
  bool has_fences = false;  ///< Or anything else that orders some threads and not others.
  /// Otherwise it writes only to variables and through the pointers in `written`.
  bool writes_anywhere = false;
  std::vector<ParameterField> written;
};

struct SiteTable {
  bool is_from_front_end = false;
  std::vector<std::string> files;
  std::vector<SiteInfo> sites;
  std::vector<InlinedCall> calls;
  std::vector<KernelFacts> kernels;

  /// These give the number by which a site refers to it.
  uint32_t add_file(std::string_view path);
  uint32_t add_call(const InlinedCall& call);

  std::string to_text() const;
  /// The one that the front end left in a module. It is empty if that was not built with `--check`.
  static Result<SiteTable> of(const ptx::Module& module);

  std::map<InlinedCall, uint32_t> numbers_of_calls;
};

}  // namespace heddle::check
