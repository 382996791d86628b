#pragma once

namespace clang {
class CodeGenerator;
}

namespace heddle::frontend {

/// Since version 18, clang puts the types of some template parameters into a function's mangled name, and g++ does not:
///
///   template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0> T twice(T);
///
/// Gives host code g++'s names for the instances that it exports or takes from another file. An exported one keeps
/// clang's name too, by which objects of the first release call it. For the reverse, see nvcc/older_names.h.
void use_gxx_names(clang::CodeGenerator& generator);

/// Does the same for kernels: in the device pass to their code, and in the host pass to what it registers. Programs
/// find a kernel in a module by nvcc's name for it, and reports need a name that g++'s library can demangle.
/// Requires: lambdas have their final numbers.
void use_gxx_kernel_names(clang::CodeGenerator& generator);

}  // namespace heddle::frontend
