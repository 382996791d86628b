// Walks a kernel's functions once, and hands each instruction to the lowering that its row of the table names.
#include "compiler/lower/lower.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>

#include "check/model/ptx_sites.h"
#include "compiler/lower/flushing_mode.h"
#include "compiler/lower/instrumenter.h"
#include "compiler/lower/site.h"
#include "compiler/lower/source_lines.h"
#include "profile/model/sites.h"
#include "ptx/lexer.h"

namespace heddle::compiler {
namespace lower {
namespace {

constexpr void (*kLowerings[])(LoweringSite&) = {
#define PTX_OP(mnemonic, modifiers, types, operands, effect, lowering) lowering,
#include "ptx/instructions.def"
};

Status error_at(uint32_t line, std::string_view subject, const std::string& message) {
  return Status::error("line " + std::to_string(line) + ": " + ptx::backquoted(subject) + ": " + message);
}

llvm::Function* declare(const ptx::Function& source, llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  auto types_of = [&](const std::vector<ptx::Variable>& variables) {
    std::vector<llvm::Type*> types;
    for (const ptx::Variable& variable : variables)
      for (Piece piece : pieces_of(variable)) types.push_back(llvm::Type::getIntNTy(context, piece.width));
    return types;
  };
  std::vector<llvm::Type*> results = types_of(source.results), parameters;
  if (!source.is_kernel) parameters = types_of(source.parameters);
  llvm::Type* result = results.empty()       ? llvm::Type::getVoidTy(context)
                       : results.size() == 1 ? results[0]
                                             : llvm::StructType::get(context, results);
  // The prefix keeps a user's `sqrtf` or `memcpy` from being taken for the C library's.
  auto* function =
      llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                             source.is_kernel ? llvm::Function::ExternalLinkage : llvm::Function::InternalLinkage,
                             source.is_kernel ? kKernelFunction : "ptx." + source.name, module);
  function->addFnAttr(llvm::Attribute::NullPointerIsValid);
  function->setDoesNotThrow();
  function->setConvergent();
  return function;
}

bool takes_rank_from_address(const ptx::Instruction& instruction) {
  return instruction.opcode.starts_with("mapa.") || instruction.opcode.starts_with("getctarank.");
}

void check_operand_count(LoweringSite& site) {
  const std::vector<ptx::OperandRule>& rules = site.form.operands;
  size_t fewest = std::count_if(rules.begin(), rules.end(), [](const auto& rule) { return !rule.is_optional; });
  if (site.count() >= fewest && site.count() <= rules.size()) return;
  std::string range = std::to_string(fewest) + (fewest < rules.size() ? " to " + std::to_string(rules.size()) : "");
  site.fail("it takes " + range + " operands, not " + std::to_string(site.count()));
}

void lower_instruction(LoweringSite& site, const ptx::Probes& probes) {
  Emitter& emitter = site.emitter;
  bool is_guarded = site.instruction.guard.has_value();
  Block after = nullptr;
  Instrumenter instrumenter(site, probes);
  instrumenter.on_arrival();
  if (is_guarded && site.form.flow == ptx::Flow::Acts) {
    Block guarded = emitter.new_block();
    after = emitter.new_block();
    emitter.branch(site.guard(), guarded, after);
    emitter.continue_in(guarded);
  }
  instrumenter.before();
  kLowerings[site.form.row](site);
  site.commit(is_guarded && site.form.flow == ptx::Flow::Pure ? std::optional(site.guard()) : std::nullopt);
  instrumenter.after();
  if (after) emitter.continue_in(after);
}

Result<ptx::Probes> probes_for(const Program& program) {
  if (program.options.profile) return profile::ProfileSites(program.module, program.kernel).probes;
  if (!program.options.check) return ptx::Probes();
  HEDDLE_ASSIGN(check::SiteTable table, check::SiteTable::of(program.module));
  return check::add_ptx_sites(program.module, table);
}

class KernelLowering {
 public:
  KernelLowering(const Program& program, const ptx::Probes& probes, llvm::Module& module)
      : program_(program),
        builder_(module.getContext()),
        lines_(program.module, module, program.options.debug && program.options.scheduler != SchedulerChoice::Simd),
        probes_(probes) {}

  Status lower_function(const ptx::Function& source, llvm::Function& function) {
    builder_.SetCurrentDebugLocation(lines_.begin_function(source, function));
    Emitter emitter(builder_, function);
    Frame frame(program_, source, emitter);
    auto is_closed = [&] { return emitter.current_block()->getTerminator() != nullptr; };
    for (uint32_t i = 0; i < source.instructions.size(); ++i) {
      if (frame.block_at(i) || is_closed())
        emitter.continue_in(frame.block_at(i) ? frame.block_at(i) : emitter.new_block());
      const ptx::Instruction& instruction = source.instructions[i];
      const Result<ptx::Form>& form = forms_.of(instruction.opcode);
      if (!form.ok()) return error_at(instruction.line, instruction.opcode, form.status().message());
      builder_.SetCurrentDebugLocation(lines_.location(instruction.position));
      LoweringSite site(frame, instruction, *form);
      check_operand_count(site);
      if (site.failure().empty()) lower_instruction(site, probes_);
      if (lines_.variables().is_declared_by(instruction))
        lines_.variables().declare(builder_, *instruction.mark, site.read(site.operand(1), Type::U64).get());
      if (!site.failure().empty()) return error_at(instruction.line, instruction.opcode, site.failure());
    }
    if (Block end = frame.block_at(source.instructions.size())) emitter.continue_in(end);
    if (!is_closed()) frame.return_to_caller();
    frame.registers.finish();
    return {};
  }

  void finish() { lines_.finish(); }

 private:
  const Program& program_;
  llvm::IRBuilder<> builder_;
  SourceLines lines_;
  const ptx::Probes& probes_;
  ptx::FormCache forms_;
};

}  // namespace
}  // namespace lower

Result<std::unique_ptr<llvm::Module>> lower_kernel(const ptx::Module& module, const Options& options,
                                                   llvm::LLVMContext& context) {
  const ptx::Function* kernel = module.find_kernel(options.kernel);
  if (!kernel) return Status::error("the module has no kernel named " + ptx::backquoted(options.kernel));

  auto result = std::make_unique<llvm::Module>(kernel->name, context);
  lower::Program program{module, *kernel, options};
  for (auto [variable, offset] : kernel->shared_layout) program.shared_offsets[variable] = offset;
  std::vector<uint32_t> reachable = ptx::reachable_functions(module, *kernel);
  for (uint32_t index : reachable) {
    const ptx::Function& function = module.functions[index];
    if (function.is_kernel && &function != kernel) continue;
    program.has_short_local_addresses |= lower::takes_short_local_address(function);
    if (function.is_defined) program.functions[index] = lower::declare(function, *result);
    if (function.is_address_taken && !function.is_kernel) program.pointer_targets.push_back(index);
    program.has_cluster_addresses |= std::ranges::any_of(function.instructions, lower::takes_rank_from_address);
  }

  program.has_flushing_mode = lower::suits_flushing_mode(program);
  if (program.has_flushing_mode) result->getOrInsertNamedMetadata(kFlushingModeMetadata);

  HEDDLE_ASSIGN(ptx::Probes probes, lower::probes_for(program));
  lower::KernelLowering lowering(program, probes, *result);
  for (uint32_t index : reachable)
    if (program.functions.contains(index))
      HEDDLE_TRY(lowering.lower_function(module.functions[index], *program.functions[index]));
  lowering.finish();
  return result;
}

}  // namespace heddle::compiler
