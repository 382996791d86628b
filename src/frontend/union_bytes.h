// Unions that are passed or returned by value.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// clang gives a union the type of one of its members, and LLVM passes a value of that type field by field. What
/// another member keeps in the padding between those fields would be lost. This gives such a value a type with no gaps:
///   union { struct { char tag; double weight; } a; char b[16]; }    { { i8, double } } becomes [2 x i64]
///
/// Requires: clang's own output, in which a result is loaded whole before `ret`, and stored straight after the call.
/// Ensures: sizes and alignments are as before, so the code still links with code that has not had this.
void keep_bytes_of_unions(llvm::Module& module);

}  // namespace heddle::frontend
