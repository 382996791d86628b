// What the low bits of an integer depend on.
//
//   %row     = mul i64 %index, 12
//   %address = add i64 %pointer, %row      modulo 4:  %pointer
//                                          modulo 8:  %pointer + 4 * %index
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace heddle::compiler {

/// A constant plus multiples of values that cannot be taken apart, modulo `1 << bits`.
struct Residue {
  unsigned bits = 0;
  uint32_t constant = 0;
  /// By the number that `Residues` gave each value, ascending. No multiple is 0.
  std::vector<std::pair<uint32_t, uint32_t>> terms;

  bool is_zero() const { return constant == 0 && terms.empty(); }
  /// This plus `factor` times `other`.
  Residue plus(const Residue& other, uint32_t factor = 1) const;
  auto operator<=>(const Residue&) const = default;
};

class Residues {
 public:
  explicit Residues(const llvm::DominatorTree& dominators) : dominators_(dominators) {}

  /// `value` is an integer, or a pointer of thread IR, in code that can be reached.
  ///
  /// Ensures: the terms' values dominate every place that `value` does.
  Residue of(llvm::Value* value, unsigned bits, unsigned depth = 0);

  llvm::Value* value_of(uint32_t term) const { return terms_[term]; }
  /// An `i32` whose low bits are the residue.
  llvm::Value* emit(llvm::IRBuilderBase& builder, const Residue& residue) const;

 private:
  using Key = std::pair<llvm::Value*, unsigned>;

  Residue compute(llvm::Value* value, unsigned bits, unsigned depth);
  Residue of_product(llvm::User& product, unsigned bits, unsigned depth);
  Residue of_phi(llvm::PHINode& phi, unsigned bits, unsigned depth);
  Residue as_term(llvm::Value* value, unsigned bits);
  void remember(Key key, const Residue& residue);

  const llvm::DominatorTree& dominators_;
  llvm::DenseMap<Key, Residue> known_;
  std::vector<Key> learnt_;  ///< The keys of `known_` in order, so that what rests on a wrong guess can be undone.
  llvm::DenseSet<Key> irregular_;  ///< Phis for which the guess was wrong.
  std::vector<llvm::Value*> terms_;
  llvm::DenseMap<llvm::Value*, uint32_t> term_numbers_;
};

}  // namespace heddle::compiler
