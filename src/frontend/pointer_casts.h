#pragma once

namespace clang {
class Decl;
}

namespace heddle::frontend {

/// nvcc takes `*(float4*)&tile[i]` to be aligned as a `float4` is, and moves it with one instruction. clang goes by the
/// declaration of `tile`, and moves it an element at a time.
///
/// In the functions within `declaration`, hides the origin of such casts from the code generator and aligns the
/// variable to suit. Local variables are left alone: they mostly end up in registers.
///
/// Assumes: the cast pointer is aligned as its type says. If it is not, the access faults, as it does under nvcc.
void trust_pointer_casts(clang::Decl* declaration);

}  // namespace heddle::frontend
