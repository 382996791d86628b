// nvcc's rules for `__host__`, `__device__` and `__shared__`, on top of clang's.
#pragma once

#include <memory>
#include <string_view>

#include "frontend/lessons.h"
#include "nvcc/options.h"

namespace clang {
class Decl;
class FunctionDecl;
class Sema;
class TagDecl;
}  // namespace clang

namespace heddle::frontend {

/// Whether the source marks a function `__global__`, or `__device__` alone. Null is not.
bool is_device_only(const clang::FunctionDecl* function);

bool is_plain_host(const clang::FunctionDecl* function);

/// To clang, a function's execution space is part of its signature, and a call to the wrong side is an error. To nvcc
/// the space is the union of what the declarations say, and a `__host__ __device__` function may make such a call as
/// long as it is not reached.
///
/// While this object lives, it sees each declaration before Sema compares it with earlier ones.
class ExecutionSpaces {
 public:
  struct Space {
    bool host = false;
    bool device = false;
    bool global = false;
    bool operator==(const Space&) const = default;
  };

  ExecutionSpaces(clang::Sema& sema, const nvcc::Options& options, Lessons& lessons);
  ~ExecutionSpaces();

  /// The space of the last function template that was declared with this name; all false if there is none.
  Space space_of_template(std::string_view name) const;

  /// Call when a declaration is complete or a function has been instantiated.
  void finish_declaration(clang::Decl* declaration);

  /// Call when a class has been defined or instantiated. Answers the `__nv_is_extended_*` traits.
  void finish_class(clang::TagDecl* tag);

  /// Call at the end of the file, before Sema finishes the translation unit.
  void finish_parsing();

  /// Call last: reports the faults of the functions that turned out to be needed on this side.
  void report_deferred_diagnostics();

  class State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace heddle::frontend
