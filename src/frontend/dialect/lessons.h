// What a failed parse teaches the next one.
//
// Some of nvcc's leniency cannot be seen in the tokens: `(int)p` is at fault only if `p` is a pointer. clang's error
// says exactly where such a place is, so the file is parsed again with it put right. A program that clang accepts pays
// nothing. Source locations are the same in each parse.
#pragma once

#include <clang/Basic/SourceManager.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

namespace heddle::frontend {

enum class Lesson : uint8_t {
  /// A declaration that only a later one makes `__host__ __device__`.
  HostAndDevice,
  /// A function whose body names functions of the other side. See WrongSide.
  NamesOtherSide,
  /// A function template that clang faults before it has arguments. Its body is parsed when it is instantiated.
  LateTemplate,
  /// An enumeration of which a constant lies outside the range of its enumerators, as in Boost.MPL.
  OpenEnumeration,
  /// An explicit instantiation or specialization that must have these spaces for clang to find its template.
  OfHostTemplate,
  OfDeviceTemplate,
  OfHostDeviceTemplate,
  /// `(int)p` in device code becomes `(int)(unsigned long)p`.
  TruncatedPointer,
  /// `p > 0` becomes `p > (const volatile void*)0`, and likewise `p == '\0'`.
  PointerAgainstZero,
  /// The first and last tokens of a `void*` in a sum, which becomes `__heddle_in_bytes(p)`.
  VoidPointerBegin,
  VoidPointerEnd,
  /// `int a[n] = {1, 2}` becomes `int a[n]`, and a call that fills it.
  InitializedVariableArray,
  /// `T::f<3>(x)` becomes `T::template f<3>(x)`, and likewise after `.` and `->`.
  DependentTemplate,
  /// The same, where clang is sure of the name: `typename T::view<>`.
  TemplateBeforeName,
  /// `T::Inner(x)` in device code becomes `typename T::Inner(x)`.
  DependentType,
  /// `f(x)` in device code, for a dependent base's member, becomes `this->f(x)`. clang's own guess ignores `const`.
  MemberOfDependentBase,
  /// `T::template f(x)`, where `f` is no template, becomes `T::f(x)`.
  NeedlessTemplate,
  /// `this->size` or `reference.size` in a constant expression becomes `Class::size`.
  StaticMemberOfObject,
  /// Cancels StaticMemberOfObject, so that the error is about what the program wrote.
  NotStaticMember,
  /// `int n = n` as a parameter loses its default, which no call could use.
  ParameterAsOwnDefault,
  /// `int alignas(16) a[4]` becomes `int __attribute__((aligned(16))) a[4]`.
  MisplacedAlignment,
  /// A template whose execution space is wanted, and is known only if its text has been read.
  NeedsText,
  /// The host pass leaves the instances of device code's templates empty, as nvcc's does. It is of the whole file, so
  /// it has no place.
  EmptyDeviceInstances,
};

class Lessons {
 public:
  void learn(clang::SourceLocation place, Lesson lesson) { size_ += by_place_[place].insert(lesson).second; }

  bool has(clang::SourceLocation place, Lesson lesson) const { return at(place).contains(lesson); }

  const std::set<Lesson>& at(clang::SourceLocation place) const {
    static const std::set<Lesson> kNone;
    auto found = by_place_.find(place);
    return found == by_place_.end() ? kNone : found->second;
  }

  /// Such a lesson may come too late, since that code is not parsed again.
  bool bear_on_precompiled_code(const clang::SourceManager& sources) const {
    return std::ranges::any_of(by_place_,
                               [&](const auto& entry) { return sources.isLoadedSourceLocation(entry.first); });
  }

  size_t size() const { return size_; }

 private:
  std::map<clang::SourceLocation, std::set<Lesson>> by_place_;
  size_t size_ = 0;
};

}  // namespace heddle::frontend
