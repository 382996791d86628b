// A finding, and how it is written for people and for tools.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "check/place.h"
#include "support/status.h"
#include "support/words.h"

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
/// Makes errors of warnings, unless it is empty or 0.
inline constexpr char kStrictVariable[] = "HEDDLE_CHECK_STRICT";
/// A folder in which each checked process makes a file, and gives each of its findings a line of it, as a SARIF result.
inline constexpr char kResultsVariable[] = "HEDDLE_CHECK_RESULTS";
/// A process that could not write a finding adds this to its file's name, which takes no room.
inline constexpr char kIncompleteSuffix[] = ".incomplete";

enum class Level : uint8_t { Error, Warning, Note };

struct Note {
  std::string message;
  Place place;
  std::string label;                 ///< Stands beside a caret under the column.
  std::vector<SourcePlace> callers;  ///< From the innermost. The reporter fills them in.
};

struct Finding {
  Kind kind{};
  Note what;
  std::vector<Note> notes;
  std::string help;
  /// Of a race or of two barriers, the line that is as much at fault as the main one.
  Place other_side;
  Level level = Level::Error;
  bool is_suppressed = false;
};

const char* name_of(Level level);
std::string to_text(const Finding& finding);

}  // namespace heddle::check
