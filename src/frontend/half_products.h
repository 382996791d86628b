// Fuses products of halves into sums, as NVIDIA's assembler would on a GPU alone.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// cuda_fp16.h writes `a * b + c` as inline PTX that names no rounding, which allows an assembler to fuse it. This
/// settles the matter, so that a CPU gives the same bits:
///   mul.f16x2 p, a, b;  add.f16x2 d, p, c;        fma.rn.f16x2 d, a, b, c;      if `fuses`
///   any other such sum or product                 the same with `.rn`
///
/// Assumes what PTX states of those forms. `__hmul_rn` and its like name their rounding, and are left alone.
void fuse_half_products(llvm::Module& module, bool fuses);

}  // namespace heddle::frontend
