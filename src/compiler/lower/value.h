// Scalar LLVM values with C's operators, so that an instruction's lowering reads like its definition.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace heddle::compiler::lower {

/// An integer or floating-point value. An operation on it appends to its builder.
class Val {
 public:
  Val() = default;
  Val(llvm::IRBuilderBase& builder, llvm::Value* value) : builder_(&builder), value_(value) {}

  llvm::Value* get() const { return value_; }
  llvm::IRBuilderBase& builder() const { return *builder_; }
  Val wrap(llvm::Value* value) const { return {*builder_, value}; }

  unsigned bits() const;
  bool is_float() const;
  std::optional<uint64_t> known() const;  ///< If it is a constant integer.

  /// A constant of this value's type.
  Val constant(int64_t number) const;
  Val real_constant(double number) const;

  // The same bits.
  Val as_integer() const;
  Val as_float() const;

  /// Extends or truncates an integer.
  Val resize(unsigned width, bool is_signed = false) const;
  /// `width` bits of an integer, from bit `first`.
  Val field(unsigned first, unsigned width) const;

  // These round to nearest.
  Val resize_float(unsigned width) const;
  Val to_float(unsigned width, bool is_signed) const;
  /// Rounds toward zero. The result must fit.
  Val to_integer(unsigned width, bool is_signed) const;

 private:
  llvm::IRBuilderBase* builder_ = nullptr;
  llvm::Value* value_ = nullptr;
};

/// A value, or a number that takes the type of the value beside it.
class Term {
 public:
  Term(Val value) : value_(value) {}
  Term(std::integral auto number) : integer_(int64_t(number)) {}
  Term(double number) : real_(number) {}

  bool is_number() const { return !value_.get(); }
  Val beside(Val other) const;

 private:
  Val value_;
  int64_t integer_ = 0;
  std::optional<double> real_;
};

// One side must be a value. `/` and `%` on integers, `>>`, and the orderings of integers are unsigned.
// A divisor must not be zero, and a shift count must be less than the width.
Val operator+(const Term& a, const Term& b);
Val operator-(const Term& a, const Term& b);
Val operator*(const Term& a, const Term& b);
Val operator/(const Term& a, const Term& b);
Val operator%(const Term& a, const Term& b);
Val operator&(const Term& a, const Term& b);
Val operator|(const Term& a, const Term& b);
Val operator^(const Term& a, const Term& b);
Val operator<<(const Term& a, const Term& b);
Val operator>>(const Term& a, const Term& b);
Val operator-(Val a);
Val operator~(Val a);
Val shift_right(Val a, const Term& count, bool is_signed);
Val signed_divide(Val a, Val b);
Val signed_remainder(Val a, Val b);

// Comparisons of floats are ordered: false if either is NaN.
Val equal(Val a, const Term& b);
Val unequal(Val a, const Term& b);
Val operator<(Val a, const Term& b);
Val operator<=(Val a, const Term& b);
Val operator>(Val a, const Term& b);
Val operator>=(Val a, const Term& b);
Val less(Val a, const Term& b, bool is_signed);
Val is_nan(Val a);
Val sign_bit(Val a);

Val select(Val condition, const Term& if_true, const Term& if_false);
/// `low`'s bits, with `high`'s above them.
Val concatenate(Val low, Val high);

/// Of floats, these ignore a NaN and put -0 below +0.
Val min(Val a, const Term& b, bool is_signed = false);
Val max(Val a, const Term& b, bool is_signed = false);
Val signed_clamp(Val a, int64_t low, int64_t high);
Val abs(Val a);

Val saturating_add(Val a, Val b);
Val saturating_subtract(Val a, Val b);
Val count_ones(Val a);
Val leading_zeros(Val a);
Val reversed_bits(Val a);
Val funnel_left(Val high, Val low, Val count);
Val funnel_right(Val high, Val low, Val count);

Val fma(Val a, const Term& b, const Term& c);
Val sqrt(Val a);
Val canonicalize(Val a);
Val copysign(const Term& magnitude, Val sign);
Val round_to_even(Val a);
Val floor(Val a);
Val ceil(Val a);
Val trunc(Val a);

}  // namespace heddle::compiler::lower
