// A function's execution space, as the source writes it. Attributes that clang or Heddle adds are implicit.
#pragma once

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>

namespace heddle::frontend {

struct Space {
  bool host = false;
  bool device = false;
  bool global = false;
  bool operator==(const Space&) const = default;
};

template <class Attribute>
bool is_written(const clang::Decl* declaration) {
  return llvm::any_of(declaration->specific_attrs<Attribute>(), [](const clang::Attr* a) { return !a->isImplicit(); });
}

/// Gives a declaration the attribute as if the source had.
template <class Attribute>
void write_attribute(clang::Decl* declaration) {
  if (is_written<Attribute>(declaration)) return;
  declaration->dropAttr<Attribute>();
  declaration->addAttr(Attribute::Create(declaration->getASTContext(), declaration->getLocation()));
}

Space written_space(const clang::Decl* function);
void add_space(clang::FunctionDecl* function, Space space);

/// Whether the source marks a function `__global__`, or `__device__` alone. Null is not.
bool is_device_only(const clang::FunctionDecl* function);

/// Whether a function is the device's alone, and its body gives the host neither a type nor a constant.
bool host_needs_no_body(const clang::FunctionDecl* function);

/// Whether clang too takes a function for the host's alone.
bool is_plain_host(const clang::FunctionDecl* function);

/// Whether a lambda is marked for the device and written in a function that the host runs.
bool is_extended_lambda(const clang::CXXMethodDecl* call_operator);

bool in_system_header(const clang::Decl* declaration);

/// The function that the source has: an instance's template, or any other function itself.
const clang::FunctionDecl* pattern_of(const clang::FunctionDecl* function);

}  // namespace heddle::frontend
