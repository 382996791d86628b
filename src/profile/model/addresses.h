// Which shared-memory addresses are a known distance apart, and how they are aligned.
#pragma once

#include <map>
#include <tuple>

#include "profile/model/code.h"

namespace heddle::profile {

/// A constant plus multiples of registers that cannot be taken apart further. Overflow is ignored.
struct Sum {
  std::map<uint32_t, uint64_t> terms;
  uint64_t constant = 0;
};

class Addresses {
 public:
  /// `kernel` places the shared variables.
  Addresses(const Code& code, const ptx::Function& kernel);

  Sum sum_of(const ptx::Operand& operand, int depth = 0);
  /// A power of two, at most 16, that divides the sum of the terms.
  unsigned alignment_of_terms(const Sum& sum) const;

 private:
  std::optional<uint64_t> constant_of(const ptx::Operand& operand) const;
  unsigned alignment_of(const ptx::Operand& operand) const;
  unsigned alignment_of_result(const Step& step) const;
  Sum flip_bits(const Sum& sum, uint64_t bits);
  std::optional<Sum> expand(const Step& step, int depth);

  const ptx::Function& kernel_;
  std::vector<unsigned> alignments_;          ///< By register.
  std::vector<const Step*> only_definition_;  ///< By register. Null if there are several.
  std::map<uint32_t, Sum> sums_;
  /// Terms that no register holds: an aligned sum with some high bits flipped.
  std::map<std::tuple<std::map<uint32_t, uint64_t>, uint64_t, uint64_t>, uint32_t> flipped_;
};

}  // namespace heddle::profile
