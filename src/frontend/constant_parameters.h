// A tensor map that is a kernel's parameter must be used where it lies: a GPU cannot read a thread's copy of it.
// `__grid_constant__` says so, but libraries leave that out when they see clang, as CUTLASS does.
#pragma once

#include <clang/CodeGen/ModuleBuilder.h>

namespace heddle::frontend {

/// Treats as `__grid_constant__` each `const` parameter of a kernel that is a class with a tensor map inside. A bare
/// `CUtensorMap` is left alone, so that a program that forgets the word fails as it does under nvcc.
///
/// Assumes: nothing writes to a `const` object that has no `mutable` member.
void keep_maps_in_parameters(clang::CodeGenerator& generator);

}  // namespace heddle::frontend
