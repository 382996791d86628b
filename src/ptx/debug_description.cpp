#include "ptx/debug_description.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace heddle::ptx {

std::string DebugDescription::to_text() const {
  std::ostringstream out;
  auto write = [&](const auto&... fields) { ((out << ' ' << fields), ...); };
  for (const Type& type : types) {
    write(char(type.kind), std::quoted(type.name), type.bits, type.element, type.detail);
    for (const Member& member : type.members)
      write('M', std::quoted(member.name), member.type, member.value, member.bits);
  }
  for (const Variable& each : variables) {
    write('V', std::quoted(each.name), std::quoted(each.file), each.type, each.parameter, each.first.line,
          each.first.column, each.last.line, each.last.column);
  }
  return out.str();
}

DebugDescription DebugDescription::of(const Module& module) {
  auto holder = std::ranges::find(module.variables, kDebugDescriptionVariable, &ptx::Variable::name);
  if (holder == module.variables.end()) return {};
  std::istringstream in{std::string(reinterpret_cast<const char*>(holder->initial.data()), holder->initial.size())};
  DebugDescription all;
  for (char tag = 0; in >> tag;) {
    if (tag == 'V') {
      Variable& each = all.variables.emplace_back();
      in >> std::quoted(each.name) >> std::quoted(each.file) >> each.type >> each.parameter >> each.first.line >>
          each.first.column >> each.last.line >> each.last.column;
    } else if (tag == 'M' && !all.types.empty()) {
      Member& member = all.types.back().members.emplace_back();
      in >> std::quoted(member.name) >> member.type >> member.value >> member.bits;
    } else {
      Type& type = all.types.emplace_back(Type{Type::Kind(tag)});
      in >> std::quoted(type.name) >> type.bits >> type.element >> type.detail;
    }
    if (in.fail()) return {};
  }
  return all;
}

}  // namespace heddle::ptx
