#include "compiler/lower/flushing_mode.h"

#include <algorithm>

namespace heddle::compiler::lower {
namespace {

using ptx::Form;
using ptx::Type;

bool is_any_of(const Form& form, std::initializer_list<std::string_view> mnemonics) {
  return llvm::is_contained(mnemonics, form.mnemonic);
}

bool has_type(const Form& form, Type wanted) {
  return std::ranges::any_of(form.types, [&](Type type) { return ptx::element_of(type) == wanted; });
}

/// These are made from rounding errors, which may be subnormal.
bool is_directed(const Form& form) { return form.choice({"rz", "rm", "rp"}) >= 0; }

bool conversion_ignores_mode(const Form& form) {
  Type to = ptx::element_of(form.types[0]), from = ptx::element_of(form.types[1]);
  bool only_rounds = form.modifiers.empty() || (form.has("rn") && !form.has("relu") && !form.has("sat"));
  if (from == Type::BF16) return to == Type::F32 && only_rounds;
  if (form.has("rzi") || form.has("rni")) return true;
  return from != Type::F32 || only_rounds || (form.has("ftz") && to != Type::F16);
}

/// Halves are computed as floats, in which neither they nor their products are subnormal.
bool ignores_mode(const Form& form) {
  if (form.mnemonic == "cp") return !form.has("reduce");
  if (std::ranges::none_of(form.types, ptx::is_float)) return true;
  if (is_any_of(form, {"ld", "ldu", "st", "mov", "selp", "copysign"})) return true;
  if (has_type(form, Type::F64) || is_any_of(form, {"mma", "wmma", "wgmma", "tex", "tld4"})) return false;
  if (form.mnemonic == "cvt") return conversion_ignores_mode(form);
  if (has_type(form, Type::BF16)) return false;
  if (!has_type(form, Type::F32) || form.mnemonic == "tanh") return true;
  return is_any_of(form, {"atom", "red"}) ? form.has("global") : form.has("ftz") && !is_directed(form);
}

}  // namespace

bool is_flushed_by_mode(const Form& form) {
  return form.types[0] == Type::F32 && form.has("ftz") &&
         is_any_of(form, {"add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt", "rsqrt", "abs", "neg", "ex2", "lg2",
                          "sin", "cos"});
}

bool suits_flushing_mode(const Program& program) {
  // Arm judges a result before it is rounded, and without F16C a half is widened by way of a subnormal.
  const Options& options = program.options;
  if ((options.isa != Isa::Avx2 && options.isa != Isa::Avx512) || !options.has_flushing_mode() || options.debug)
    return false;
  ptx::FormCache forms;
  bool gains = false;
  for (const auto& [index, function] : program.functions) {
    for (const ptx::Instruction& instruction : program.module.functions[index].instructions) {
      const Result<Form>& form = forms.of(instruction.opcode);
      if (!form.ok() || !ignores_mode(*form)) return false;
      gains |= is_flushed_by_mode(*form);
    }
  }
  return gains;
}

}  // namespace heddle::compiler::lower
