// The string of a "C" operand may depend on template arguments, so it is known only once code has been generated. Until
// then it is a pointer, under a constraint that marks it:
//
//   asm("cvt%1.s32.f32 %0, %2;" : "=r"(i) : "C"(mode), "f"(x))      the source
//   asm("cvt%1.s32.f32 %0, %2;" : "=r"(i) : "ll"(mode), "f"(x))     what clang parses
//   call asm "cvt.rmi.s32.f32 $0, $2;", "=r,l,f"(null, %x)          the IR, once the text is pasted
#include "frontend/dialect/inline_ptx.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace heddle::frontend {
namespace {

using clang::Token;
namespace tok = clang::tok;

constexpr llvm::StringLiteral kTextConstraint = "ll";

/// Host assembly has operands such as `%k1`, where PTX has registers such as `%r1`. PTX shows by its types.
bool is_ptx(llvm::StringRef text) {
  for (size_t dot = text.find('.'); dot != llvm::StringRef::npos; dot = text.find('.', dot + 1)) {
    llvm::StringRef rest = text.substr(dot + 1);
    if (rest.starts_with("pred") || rest.starts_with("sync") || rest.starts_with("reg")) return true;
    if (rest.size() > 1 && llvm::StringRef("busf").contains(rest[0]) && llvm::isDigit(rest[1])) return true;
  }
  return false;
}

std::string escape_register_names(llvm::StringRef text) {
  std::string escaped;
  for (size_t i = 0; i < text.size(); i++) {
    escaped += text[i];
    if (text[i] != '%' || i + 1 == text.size()) continue;
    char after = text[i + 1];
    if (after == '%') escaped += text[++i];
    if (llvm::isAlpha(after) || after == '_' || after == '$') escaped += '%';
  }
  return escaped;
}

/// Replaces `$1`, but not `$12` or `$$1`.
std::string replace_operand(llvm::StringRef text, size_t operand, llvm::StringRef replacement) {
  std::string result;
  while (!text.empty()) {
    llvm::StringRef rest = text;
    size_t number = 0;
    if (rest.consume_front("$$")) {
      result += "$$";
    } else if (rest.consume_front("$") && !rest.consumeInteger(10, number) && number == operand) {
      result += llvm::join(llvm::split(replacement, '$'), "$$");
    } else {
      result += text.front();
      rest = text.drop_front();
    }
    text = rest;
  }
  return result;
}

/// LLVM's own test fails here: it allows for the host to change a device variable, even a `const` one.
std::optional<llvm::StringRef> constant_string(const llvm::Value* pointer) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(pointer->stripPointerCasts());
  if (!variable || !variable->isConstant() || !variable->hasInitializer()) return std::nullopt;
  if (variable->getInitializer()->isNullValue()) return "";
  const auto* array = llvm::dyn_cast<llvm::ConstantDataArray>(variable->getInitializer());
  if (!array || !array->isString()) return std::nullopt;
  return array->getAsString().split('\0').first;
}

bool paste_into(llvm::CallBase& call) {
  auto* assembly = llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
  if (!assembly->getConstraintString().contains(kTextConstraint)) return true;
  std::string text = assembly->getAsmString().str();
  llvm::SmallVector<llvm::StringRef> constraints;
  assembly->getConstraintString().split(constraints, ',');
  unsigned arguments = 0;
  for (auto [operand, constraint] : llvm::enumerate(constraints)) {
    if (constraint.starts_with("=") && !constraint.starts_with("=*")) continue;
    unsigned argument = arguments++;
    if (constraint != kTextConstraint) continue;
    llvm::Value* pointer = call.getArgOperand(argument);
    std::optional<llvm::StringRef> string = constant_string(pointer);
    if (!string) return false;
    text = replace_operand(text, operand, *string);
    call.setArgOperand(argument, llvm::Constant::getNullValue(pointer->getType()));
    constraint = "l";
  }
  call.setCalledOperand(llvm::InlineAsm::get(assembly->getFunctionType(), text, llvm::join(constraints, ","),
                                             assembly->hasSideEffects()));
  return true;
}

}  // namespace

size_t rewrite_inline_ptx(TokenEditor& editor) {
  size_t opening = editor.next + 1;
  while (editor.at(opening).isOneOf(tok::kw_volatile, tok::kw_inline)) opening++;
  if (editor.at(opening).isNot(tok::l_paren)) return 0;
  size_t operands = opening + 1;
  std::string text;
  for (; editor.at(operands).is(tok::string_literal); operands++)
    text += editor.preprocessor.getSpelling(editor.at(operands));
  // Without operands, clang takes the text as it stands.
  if (!editor.at(operands).isOneOf(tok::colon, tok::coloncolon)) return 0;
  bool has_registers = is_ptx(text);
  size_t end = closing_bracket(editor.in, opening);
  int depth = 0;
  for (size_t i = editor.next; i < end; i++) {
    const Token& token = editor.in[i];
    std::string spelling = token.is(tok::string_literal) ? editor.preprocessor.getSpelling(token) : "";
    std::string wanted = i < operands && has_registers ? escape_register_names(spelling) : spelling;
    if (i > operands && spelling == "\"C\"" && editor.at(i + 1).is(tok::l_paren))
      wanted = ("\"" + kTextConstraint + "\"").str();
    // nvcc lets operands follow each other without a comma.
    depth += nesting_change(token);
    if (i > operands && depth == 1 && !spelling.empty() && editor.in[i - 1].is(tok::r_paren)) editor.emit(",");
    editor.out.push_back(wanted == spelling ? token : editor.make(tok::string_literal, wanted));
  }
  return end - editor.next;
}

const llvm::Function* paste_text_operands(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call && call->isInlineAsm() && !paste_into(*call)) return &function;
    }
  }
  return nullptr;
}

}  // namespace heddle::frontend
