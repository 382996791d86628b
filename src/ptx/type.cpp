#include "ptx/type.h"

#include <iterator>

namespace heddle::ptx {
namespace {

struct TypeRow {
  std::string_view spelling;
  TypeKind kind;
  unsigned bits;
};

constexpr TypeRow kTypes[] = {
#define HEDDLE_PTX_TYPE(name, spelling, kind, bits) {spelling, TypeKind::kind, bits},
#include "ptx/types.def"
};

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  for (size_t i = 1; i < std::size(kTypes); ++i)
    if (kTypes[i].spelling == name) return static_cast<Type>(i);
  return std::nullopt;
}

std::string_view name_of(Type type) { return kTypes[static_cast<int>(type)].spelling; }
TypeKind kind_of(Type type) { return kTypes[static_cast<int>(type)].kind; }
unsigned bits_of(Type type) { return kTypes[static_cast<int>(type)].bits; }

Type element_of(Type type) {
  std::string_view name = name_of(type);
  return name.ends_with("x2") ? *type_named(name.substr(0, name.size() - 2)) : type;
}

}  // namespace heddle::ptx
