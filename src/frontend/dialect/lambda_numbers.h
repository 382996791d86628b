// The host finds a kernel by its mangled name, in which a lambda is known by its number within its function. clang
// counts all lambdas, so one that only the host pass sees shifts the rest, and a launch runs its neighbour's code:
//
//   #ifndef __CUDA_ARCH__                              host pass    device pass
//     auto log = [](int) { ... };                         #1
//   #endif
//     each<<<1, n>>>([] __device__(int) { ... });         #2            #1
//     each<<<1, n>>>([] __device__(int) { ... });         #3            #2
//
// nvcc counts the extended lambdas alone, and so do the names of device code here. The host's own symbols keep the
// numbers that g++ gives them.
#pragma once

#include <vector>

namespace clang {
class CodeGenerator;
class CXXRecordDecl;
class FunctionDecl;
}  // namespace clang

namespace heddle::frontend {

class LambdaNumbers {
 public:
  /// Relocatable code is joined by name with that of the first release, so there no new name may be an old one.
  explicit LambdaNumbers(bool relocatable) : first_(relocatable ? 1001 : 1) {}

  /// Call for each function that is declared or instantiated.
  void add(const clang::FunctionDecl* function);

  bool has_extended() const;

  /// For the device pass, before it generates code.
  void renumber() const;

  /// For the host pass, after it has generated code: corrects the names that it registers.
  void rename_registrations(clang::CodeGenerator& generator) const;

 private:
  unsigned first_;
  std::vector<const clang::FunctionDecl*> functions_;
};

}  // namespace heddle::frontend
