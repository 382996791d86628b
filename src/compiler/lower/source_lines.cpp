#include "compiler/lower/source_lines.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>

#include <algorithm>

namespace heddle::compiler::lower {

SourceLines::SourceLines(const ptx::Module& source, llvm::Module& module, bool wants_variables)
    : builder_(module), variables_(source, builder_, wants_variables) {
  if (source.files.empty()) return;
  for (const auto& [number, path] : source.files) files_[number] = builder_.createFile(path, "");
  builder_.createCompileUnit(llvm::dwarf::DW_LANG_C_plus_plus, files_.begin()->second, "Heddle", false, "", 0);
  module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
}

llvm::DebugLoc SourceLines::begin_function(const ptx::Function& source, llvm::Function& function) {
  if (files_.empty()) return {};
  auto first = std::find_if(source.instructions.begin(), source.instructions.end(),
                            [&](const auto& one) { return one.position.line && files_.contains(one.position.file); });
  ptx::SourcePosition start =
      first == source.instructions.end() ? ptx::SourcePosition{files_.begin()->first} : first->position;
  llvm::DIFile* file = files_.at(start.file);
  std::string name = llvm::demangle(source.name);
  function_ = builder_.createFunction(file, name.substr(0, name.rfind('(')), source.name, file, start.line,
                                      builder_.createSubroutineType(builder_.getOrCreateTypeArray({})), start.line,
                                      llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
  function.setSubprogram(function_);
  variables_.begin_function(source, *function_, files_);
  return location(start);
}

llvm::DebugLoc SourceLines::location(ptx::SourcePosition position) {
  if (!function_) return {};
  auto file = files_.find(position.file);
  if (file == files_.end()) return llvm::DILocation::get(function_->getContext(), 0, 0, function_);
  llvm::DILocalScope* scope = variables_.scope_at(position);
  if (!scope) scope = function_;
  if (file->second != scope->getFile()) scope = builder_.createLexicalBlockFile(scope, file->second);
  return llvm::DILocation::get(function_->getContext(), position.line, position.column, scope);
}

}  // namespace heddle::compiler::lower
