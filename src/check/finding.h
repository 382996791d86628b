// A finding, and how it is written for people and for tools.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "support/diagnostic.h"
#include "support/status.h"

namespace heddle::check {

enum class Kind : uint8_t {
#define HEDDLE_KIND(enumerator, name, summary) enumerator,
#include "check/kinds.def"
};

struct KindInfo {
  const char* name;
  const char* summary;
};

inline constexpr KindInfo kKinds[] = {
#define HEDDLE_KIND(enumerator, name, summary) {name, summary},
#include "check/kinds.def"
};

using Kinds = std::bitset<std::size(kKinds)>;

inline const char* name_of(Kind kind) { return kKinds[size_t(kind)].name; }

/// Reads names that commas separate.
Result<Kinds> parse_kinds(std::string_view list);

/// The kinds to turn off.
inline constexpr char kDisableVariable[] = "HEDDLE_CHECK_DISABLE";
/// A folder in which each checked process makes a file, and gives each of its findings a line of it, as a SARIF result.
inline constexpr char kResultsVariable[] = "HEDDLE_CHECK_RESULTS";

struct Finding {
  Kind kind{};
  Remark what;
  std::vector<Remark> notes;
  std::string help;
  /// Of a race or of two barriers, the line that is as much at fault as the main one.
  SourcePlace other_side;
};

std::string to_text(const Finding& finding);
/// One line of JSON.
std::string to_sarif_result(const Finding& finding);
std::string sarif_log(const std::vector<std::string>& results, const std::string& heddle_version, bool ran_to_end);

/// `1 thread`, `2 threads`
std::string counted(uint64_t count, std::string_view noun);
std::string hexadecimal(uint64_t value);

}  // namespace heddle::check
