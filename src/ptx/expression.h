// PTX's constant expressions: C's operators over 64-bit integers and doubles.
#pragma once

#include <cstdint>

#include "ptx/lexer.h"
#include "ptx/module.h"

namespace heddle::ptx {

struct Constant {
  Operand::Kind kind = Operand::Kind::Integer;  ///< `Integer`, `Single` or `Double`.
  uint64_t bits = 0;
  bool is_unsigned = false;
};

Constant parse_constant(Lexer& lexer);

/// Fails unless the expression is an integer.
int64_t parse_integer(Lexer& lexer);

/// One integer literal of at most `limit`, where a following `>` or `(` must not be taken for an operator.
uint64_t parse_count(Lexer& lexer, uint64_t limit);

/// The bits of `constant` as a value of `type`. A floating-point constant is converted to the type's width.
uint64_t constant_bits(const Constant& constant, Type type);

}  // namespace heddle::ptx
