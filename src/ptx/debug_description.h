// The variables of code that was built with `-G`, which the front end describes for the kernel compiler.
//
// The description is text in a PTX variable. A `mov` of each variable's address, which does nothing on a GPU, carries
// the variable's index as its mark (`kMarkPragma`).
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "ptx/module.h"

namespace heddle::ptx {

inline constexpr char kDebugDescriptionVariable[] = "__heddle_debug_variables";

struct DebugDescription {
  /// Stands for `void`, and for what is not described.
  static constexpr uint32_t kNoType = UINT32_MAX;

  struct Member {
    std::string name;  ///< Empty for a base class.
    uint32_t type = kNoType;
    int64_t value = 0;  ///< An offset in bits, or an enumerator's value.
    uint32_t bits = 0;  ///< Of a bit-field.
  };

  struct Type {
    enum class Kind : char {
      Number = 'N',
      Pointer = 'P',
      Reference = 'R',
      Array = 'A',
      Record = 'S',
      Enumeration = 'E'
    };

    Kind kind = Kind::Number;
    std::string name;
    uint64_t bits = 0;
    uint32_t element = kNoType;
    uint64_t detail = 0;  ///< A number's DWARF encoding, or an array's length.
    std::vector<Member> members;
  };

  struct Position {
    uint32_t line = 0, column = 0;

    auto operator<=>(const Position&) const = default;
  };

  struct Variable {
    std::string name, file;
    uint32_t type = kNoType;
    uint32_t parameter = 0;  ///< From 1.
    Position first, last;    ///< Of its scope, unless that is the whole function.
  };

  std::vector<Type> types;
  std::vector<Variable> variables;

  std::string to_text() const;
  /// Empty if the module has none, or one that makes no sense.
  static DebugDescription of(const Module& module);
};

}  // namespace heddle::ptx
