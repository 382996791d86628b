// Branches, calls and the ends of threads.
#include <algorithm>

#include "abi/check_abi.h"
#include "compiler/lower/site.h"
#include "ptx/lexer.h"

namespace heddle::compiler::lower {
namespace {

using Kind = Operand::Kind;

Block block_of(LoweringSite& site, uint32_t label_index) {
  const ptx::Label& label = site.frame.function.labels[label_index];
  if (label.kind == ptx::Label::Kind::Code) return site.frame.block_at(label.instruction);
  site.fail(ptx::backquoted(label.name) + " does not label an instruction");
  return site.emitter.new_block();
}

std::optional<abi::Service> service_named(std::string_view function) {
#define HEDDLE_SERVICE(name, ptx_function) \
  if (function == std::string_view(ptx_function)) return abi::Service::name;
#include "abi/services.def"
  return std::nullopt;
}

Type bits_type(uint64_t bytes) { return ptx::type_named("b" + std::to_string(bytes * 8)).value_or(Type::None); }

/// One `call`: `(results), target, (arguments), prototype`. An argument is a `.param` variable, a register or a
/// constant.
class Call {
 public:
  explicit Call(LoweringSite& site) : site_(site), emitter_(site.emitter) {
    size_t next = 0;
    if (site.operand(next).kind == Kind::List) results_ = site.operand(next++).elements;
    target_ = &site.operand(next++);
    if (next < site.count() && site.operand(next).kind == Kind::List) arguments_ = site.operand(next).elements;
  }

  void lower() {
    if (target_->kind == Kind::Register) return lower_indirect();
    if (target_->kind != Kind::Function) return site_.fail("the target must be a function or a register");
    const ptx::Function& callee = function(target_->index);
    if (callee.is_kernel) return site_.fail("kernel " + ptx::backquoted(callee.name) + " cannot be called");
    if (!is_available(callee))
      return site_.fail("function " + ptx::backquoted(callee.name) + " is declared but not defined");
    if (!suits(callee))
      return site_.fail("the arguments or results do not match those of " + ptx::backquoted(callee.name));
    lower_direct(target_->index);
  }

 private:
  const ptx::Function& function(uint32_t index) const { return site_.frame.program.module.functions[index]; }
  static bool is_available(const ptx::Function& callee) {
    return callee.is_defined || service_named(callee.name) || callee.name == abi::kEventFunction;
  }

  bool suits(const Operand& actual, const ptx::Variable& formal) const {
    if (actual.kind == Kind::Private)
      return site_.frame.function.privates[actual.index].size == formal.size && !actual.value;
    if (actual.kind == Kind::Register) return (site_.frame.registers.width(actual.index) + 7) / 8 == formal.size;
    return bits_type(formal.size) != Type::None;
  }

  bool suits(const ptx::Function& callee) const {
    auto all_suit = [&](std::span<const Operand> actual, const std::vector<ptx::Variable>& formal) {
      return std::equal(actual.begin(), actual.end(), formal.begin(), formal.end(),
                        [&](const auto& a, const auto& f) { return suits(a, f); });
    };
    return all_suit(arguments_, callee.parameters) && (results_.empty() || all_suit(results_, callee.results));
  }

  static Type type_of(const ptx::Variable& formal) {
    return (ptx::bits_of(formal.type) + 7) / 8 == formal.size ? formal.type : bits_type(formal.size);
  }

  /// A service takes and gives 64 bits at a time.
  static std::vector<Piece> pieces_for(const ptx::Function& callee, ptx::Variable formal) {
    if (!callee.is_defined) formal.alignment = 8;
    return pieces_of(formal);
  }

  std::vector<Val> gather_arguments(const ptx::Function& callee) {
    std::vector<Val> values;
    for (size_t i = 0; i < arguments_.size(); ++i) {
      const Operand& actual = arguments_[i];
      const ptx::Variable& formal = callee.parameters[i];
      for (Piece piece : pieces_for(callee, formal)) {
        values.push_back(actual.kind == Kind::Private
                             ? emitter_.load(site_.variable(actual).plus(piece.offset), piece.width)
                             : site_.read(actual, type_of(formal)).field(piece.offset * 8, piece.width));
      }
    }
    return values;
  }

  void scatter_results(const ptx::Function& callee, const std::vector<Val>& values) {
    size_t next = 0;
    for (size_t i = 0; i < results_.size(); ++i) {
      const ptx::Variable& formal = callee.results[i];
      std::vector<Piece> pieces = pieces_for(callee, formal);
      if (next + pieces.size() > values.size()) return site_.fail("the runtime's function gives no such result");
      std::optional<Val> whole;
      for (Piece piece : pieces) {
        Val value = values[next++].resize(piece.width);
        if (results_[i].kind == Kind::Private)
          emitter_.store(site_.variable(results_[i]).plus(piece.offset), value);
        else
          whole = whole ? concatenate(*whole, value) : value;
      }
      if (whole) site_.write(results_[i], whole->resize(ptx::bits_of(type_of(formal))), type_of(formal));
    }
    site_.commit();
  }

  void lower_direct(uint32_t index) {
    const ptx::Function& callee = function(index);
    std::vector<Val> arguments = gather_arguments(callee);
    if (callee.is_defined)
      return scatter_results(callee, emitter_.call(*site_.frame.program.functions.at(index), arguments));
    if (callee.name == abi::kEventFunction) {
      if (arguments.size() != 3 + abi::kEventOperands) return site_.fail("the checker's event takes six arguments");
      return scatter_results(callee, {emitter_.primitive(Primitive::Event, arguments)});
    }
    if (arguments.size() > abi::kServiceArguments)
      return site_.fail("too many arguments for a function of the runtime");
    Val result = emitter_.service(*service_named(callee.name), arguments);
    scatter_results(callee, {result.field(0, 64), result.field(64, 64)});
  }

  void lower_indirect() {
    Val address = site_.read(*target_, Type::U64);
    std::vector<uint32_t> callees;
    std::vector<std::pair<uint64_t, Block>> cases;
    for (uint32_t index : site_.frame.program.pointer_targets) {
      if (!is_available(function(index)) || !suits(function(index))) continue;
      callees.push_back(index);
      cases.emplace_back(ptx::function_address(index), emitter_.new_block());
    }
    Block bad = emitter_.new_block(), after = emitter_.new_block();
    emitter_.branch_on(address, cases, bad);
    for (size_t i = 0; i < callees.size(); ++i) {
      emitter_.continue_in(cases[i].second);
      lower_direct(callees[i]);
      emitter_.jump(after);
    }
    emitter_.continue_in(bad);
    emitter_.fault(abi::Service::BadCall, {address});
    emitter_.continue_in(after);
  }

  LoweringSite& site_;
  Emitter& emitter_;
  const Operand* target_;
  std::span<const Operand> results_, arguments_;
};

}  // namespace

void branch(LoweringSite& site) {
  Block target = block_of(site, site.operand(0).index);
  if (!site.instruction.guard) return site.emitter.jump(target);
  Block next = site.emitter.new_block();
  site.emitter.branch(site.guard(), target, next);
  site.emitter.continue_in(next);
}

void branch_indexed(LoweringSite& site) {
  const Operand& list = site.operand(1);
  if (list.kind != Kind::Label || site.frame.function.labels[list.index].targets.empty())
    return site.fail("operand 2 must be the label of a `.branchtargets` list");
  std::vector<std::pair<uint64_t, Block>> cases;
  for (uint32_t target : site.frame.function.labels[list.index].targets)
    cases.emplace_back(cases.size(), block_of(site, target));
  // An index past the list is undefined, so the last target may as well take it.
  site.emitter.branch_on(site.in(0), std::span(cases).first(cases.size() - 1), cases.back().second);
}

void call(LoweringSite& site) { Call(site).lower(); }
void return_to_caller(LoweringSite& site) { site.frame.return_to_caller(); }

void exit_thread(LoweringSite& site) {
  if (site.frame.function.is_kernel) return site.frame.return_to_caller();
  site.emitter.exit_thread();
}

void trap(LoweringSite& site) { site.emitter.fault(abi::Service::Trap); }
void sleep(LoweringSite& site) { site.emitter.service(abi::Service::Sleep, {site.in(0)}); }

/// For hints to caches and counters that a CPU lacks, and for waits on copies that are already done.
void no_effect(LoweringSite&) {}

}  // namespace heddle::compiler::lower
