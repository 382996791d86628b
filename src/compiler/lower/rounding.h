// IEEE operations in every rounding mode, made of operations that round to nearest.
#pragma once

#include "compiler/lower/value.h"

namespace heddle::compiler::lower {

enum class Rounding {
  Nearest,
  Zero,
  Down,
  Up,
  Odd,  ///< Toward zero, with the last bit set if anything was lost. A later, coarser rounding is then correct.
};

/// Corrects the bits of a float that was rounded to nearest, given whether the exact value is above or below it.
Val redirect(Val nearest, Val exact_is_above, Val exact_is_below, Rounding mode);

// Of floats or of doubles.
Val rounded_sum(Val a, Val b, Rounding mode);
Val rounded_product(Val a, Val b, Rounding mode);
Val rounded_fma(Val a, Val b, Val c, Rounding mode);
Val rounded_quotient(Val a, Val b, Rounding mode);
Val rounded_root(Val a, Rounding mode);

/// A double as a float.
Val rounded_single(Val a, Rounding mode);
Val rounded_from_integer(Val a, bool is_signed, unsigned width, Rounding mode);

}  // namespace heddle::compiler::lower
