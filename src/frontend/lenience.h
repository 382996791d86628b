// What C++ leaves undefined, but works under nvcc, so that programs have come to rely on it.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// Before optimization: gives a float that is too large for an integer the result of a GPU's instruction, where LLVM
/// would fold a constant one to poison and drop its uses. As under nvcc, a narrow type takes the low bits of 32:
///   (int)1e20f is INT_MAX    (unsigned)-1.5f is 0    (unsigned char)300.f is 44
void saturate_conversions(llvm::Module& module);
/// After optimization: makes each of those the one instruction that it is, where LLVM would add tests of the range.
void select_conversions(llvm::Module& module);

/// After optimization: aligns each local array to its size, up to 16 bytes, so that a hash function may read a buffer
/// of bytes as words. nvcc aligns one to the largest such number that divides its size, which this includes.
void align_local_arrays(llvm::Module& module);

/// After optimization: orders pointers as signed numbers. `while (--p >= array)` ends one before the array, and an
/// array in shared memory or among the parameters may lie at address 0 of its space. No address has its top bit set.
void compare_pointers_as_signed(llvm::Module& module);

}  // namespace heddle::frontend
