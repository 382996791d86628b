// PTX's types and state spaces.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace heddle::ptx {

enum class Type : uint8_t {
#define HEDDLE_PTX_TYPE(name, spelling, kind, bits) name,
#include "ptx/types.def"
};

enum class TypeKind : uint8_t { Other, Bits, Unsigned, Signed, Float };

enum class StateSpace : uint8_t { Generic, Global, Constant, Shared, Local, Parameter, Register };

/// `name` has no leading dot.
std::optional<Type> type_named(std::string_view name);
std::string_view name_of(Type type);
TypeKind kind_of(Type type);
unsigned bits_of(Type type);

inline bool is_signed(Type type) { return kind_of(type) == TypeKind::Signed; }
inline bool is_float(Type type) { return kind_of(type) == TypeKind::Float; }

/// The type of one half of a packed pair, or else `type`.
Type element_of(Type type);
inline bool is_pair(Type type) { return element_of(type) != type; }

}  // namespace heddle::ptx
