// PTX's floating-point formats and the modifiers that all its floating-point instructions share.
// The 8- and 16-bit formats are computed on as floats.
#pragma once

#include <functional>
#include <span>

#include "compiler/lower/rounding.h"
#include "compiler/lower/site.h"

namespace heddle::compiler::lower {

/// What `.rn`, `.rzi` and their kind ask for; nearest if there is none.
Rounding rounding_of(const LoweringSite& site);

/// The exact value of `bits`, a scalar of `type`: a double for `.f64`, else a float.
Val unpack_float(LoweringSite& site, Val bits, Type type);
/// A float or a double as a scalar of `type`.
Val pack_float(LoweringSite& site, Val value, Type type, Rounding mode);

/// Whether the CPU's mode sees to this instruction's `.ftz`.
bool mode_flushes(const LoweringSite& site);
/// Turns a subnormal scalar of `type` into a zero of its sign.
Val flush_subnormal(LoweringSite& site, Val bits, Type type);
/// Applies `.sat` and `.relu`.
Val clamp_result(LoweringSite& site, Val value);

/// Half `half` of an operand that is a pair, or the whole of a scalar, unpacked and after `.ftz`.
Val float_operand(LoweringSite& site, size_t index, unsigned half = 0);

/// Lowers `d = compute(operands)`, for each half of a pair, with `.ftz`, `.sat` and `.relu`.
/// For a 16-bit type, the result is rounded once more, to nearest.
void map_floats(LoweringSite& site, const std::function<Val(std::span<const Val>)>& compute);

}  // namespace heddle::compiler::lower
