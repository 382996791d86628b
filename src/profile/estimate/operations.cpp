// The counts for division and roots are those of the usual path in their expansions: `rate_*` and `latency_*` in
// bench/gpu_model/micro/pipes.cu.
#include "profile/estimate/operations.h"

#include <algorithm>

#include "profile/model/matrices.h"

namespace heddle::profile {
namespace {

using ptx::Type;
using Kind = ptx::Operand::Kind;

bool is_one_of(const Step& step, std::initializer_list<std::string_view> mnemonics) {
  return std::ranges::count(mnemonics, step.form.mnemonic) > 0;
}

/// Machine instructions by the pipe that they use. `flexible` ones go to whichever of the first two has room.
struct Mix {
  float fp32 = 0, integer = 0, flexible = 0, fp64 = 0, special = 0, other = 0;
  float latency = 0;  ///< If not that of the instructions one after another.
  bool branches = false;
};

Mix division(const Step& step) {
  Type type = step.form.types[0];
  bool is_exact = step.form.choice({"approx", "full"}) < 0;
  if (type == Type::F64)
    return is_exact || step.is("rsqrt")
               ? Mix{.integer = 4, .fp64 = 10, .special = 1, .other = 6, .latency = 115, .branches = true}
               : Mix{.special = 1};
  if (type == Type::F32)
    return is_exact ? Mix{.fp32 = 5,
                          .integer = 1,
                          .special = step.is("div") ? 2.F : 1.F,
                          .other = 4,
                          .latency = 57,
                          .branches = true}
                    : Mix{.fp32 = step.form.has("ftz") && !step.is("div") ? 0.F : 2.F, .special = 1};
  if (ptx::bits_of(type) == 64)
    return {.fp32 = 55, .integer = 45, .special = 3, .other = 5, .latency = 380, .branches = true};
  return {.fp32 = 8, .integer = ptx::is_signed(type) ? 10.F : 6.F, .special = 3, .latency = 130};
}

Mix conversion(const Step& step) {
  Type to = step.form.types[0], from = step.form.types[1];
  if (!ptx::is_float(to) && !ptx::is_float(from))
    return {.integer = ptx::bits_of(to) > ptx::bits_of(from) && ptx::is_signed(from) ? 1.F : 0.F};
  auto is_narrow = [](Type type) { return ptx::is_float(type) && ptx::bits_of(ptx::element_of(type)) < 32; };
  if (to == Type::F32 && (is_narrow(from) || (!ptx::is_float(from) && ptx::bits_of(from) == 32))) return {.integer = 1};
  return is_narrow(to) && from == Type::F32 ? Mix{.integer = 1} : Mix{.special = 1};
}

Mix arithmetic(const Step& step) {
  Type type = step.form.types[0];
  if (is_one_of(step, {"div", "rem", "rcp", "sqrt", "rsqrt"})) return division(step);
  if (is_one_of(step, {"sin", "cos"})) return {.fp32 = 1, .special = 1};
  if (is_one_of(step, {"ex2", "lg2", "tanh"})) return {.fp32 = step.form.has("ftz") ? 0.F : 2.F, .special = 1};
  if (is_one_of(step, {"popc", "clz", "bfind", "brev"})) return {.special = float(ptx::bits_of(type)) / 32};
  if (step.is("cvt")) return conversion(step);
  if (ptx::is_float(type) && !step.is("selp")) {
    if (is_one_of(step, {"neg", "abs"})) return {};
    if (type == Type::F64) return {.fp64 = 1};
    return is_one_of(step, {"add", "sub", "mul", "fma", "mad"}) ? Mix{.fp32 = 1} : Mix{.integer = 1};
  }
  if (type == Type::Pred) return {};  // A comparison takes in another's result.
  float words = ptx::bits_of(type) == 64 ? 2 : 1;
  if (is_one_of(step, {"mul", "mad", "mul24", "mad24", "dp4a", "dp2a"})) return {.flexible = words * words};
  return is_one_of(step, {"add", "sub", "shl"}) ? Mix{.flexible = words} : Mix{.integer = words};
}

class Assembler {
 public:
  Assembler(const Code& code, const Rates& rates)
      : code_(code), rates_(rates), readers_(code.function.registers.size()), is_folded_(code.steps.size()) {
    for (uint32_t index = 0; index < code.steps.size(); ++index)
      for (uint32_t read : code.steps[index].reads) readers_[read].push_back(index);
  }

  /// Call it in order.
  MachineOperation operation(uint32_t index) {
    const Step& step = code_.steps[index];
    if (step.is("bra") && !step.instruction->guard && index > 0 && code_.steps[index - 1].is("bra")) return {};
    if (step.ends_block() || step.does(ptx::Action::Call)) return priced({.other = 1, .latency = kBranchLatency});
    if (step.is("mov") && step.operand(1).kind == Kind::Special && step.operand(1).text.starts_with("%tid"))
      return priced({.other = 1, .latency = kSpecialRegisterLatency});
    bool is_parameter = step.does(ptx::Action::Read) && step.form.effects[0].space == ptx::StateSpace::Parameter;
    if ((step.is("mov") && step.operand(1).text.starts_with("%ctaid")) ||
        (is_parameter && step.form.effects[0].bytes == 8))
      return {.instructions = 1};
    if (is_one_of(step, {"mov", "cvta"})) return {};
    if (step.is("shfl")) return {.instructions = 1, .shared = 1, .latency = kShuffleLatency};
    if (step.does(ptx::Action::Image)) return {.instructions = 1, .l1 = kTextureCycles, .latency = kTextureLatency};
    if (step.does(ptx::Action::Barrier))
      return {.instructions = 1, .barrier = kBarrierCycles, .latency = kBarrierLatency};
    if (step.does(ptx::Action::ClusterBarrier))
      return {.instructions = 2, .latency = step.form.has("wait") ? kClusterBarrierLatency : 0};
    if (step.does(ptx::Action::Await) && step.form.effects[0].group == ptx::Group::Products)
      return {.instructions = 1, .latency = step.operand(0).value == 0 ? kProductWaitLatency : 0};
    if (step.does(ptx::Action::Commit) || step.does(ptx::Action::Await) || step.does(ptx::Action::ProxyFence))
      return {.instructions = 1};
    if (is_bulk_copy(step)) return {};
    if (step.does(ptx::Action::Fence))
      return priced({.other = 2, .latency = step.form.has("cta") ? 30 : kFenceLatency});
    if (step.does(ptx::Action::Meet)) {
      bool only_meets = step.form.effects[0].meeting == ptx::Meeting::SyncWarp;
      return priced({.integer = 1, .latency = only_meets ? 4 : kVoteLatency});
    }
    if (MatrixProduct product = matrix_product(step.form); product.operations) return multiply(product, step);
    if (!step.form.effects.empty() && step.form.effects[0].is_access())
      return step.form.effects[0].extent == ptx::Extent::BarrierObject
                 ? priced({.other = 1, .latency = kMbarrierLatency})
                 : MachineOperation();
    if (folds_into_reader(index)) return {};
    Mix mix = arithmetic(step);
    if (is_folded_[index] && step.is("add")) mix = {.flexible = 1};
    return priced(mix);
  }

 private:
  MachineOperation priced(Mix mix) const {
    auto cycles = [](float count, double lanes) { return float(count * kLanes / lanes); };
    float simple = mix.fp32 + mix.integer + mix.flexible;
    return {.instructions = simple + mix.fp64 + mix.special + mix.other,
            .fp32 = cycles(mix.fp32 + mix.flexible, rates_.fp32_lanes),
            .integer = cycles(mix.integer + mix.flexible / 2, kIntegerLanes),
            .fp64 = cycles(mix.fp64, rates_.fp64_lanes),
            .special = cycles(mix.special, kSpecialLanes),
            .latency = mix.latency ? mix.latency
                                   : simple * kSimpleLatency + mix.fp64 * kFp64Latency + mix.special * kSpecialLatency,
            .branches = mix.branches};
  }

  MachineOperation multiply(MatrixProduct product, const Step& step) const {
    constexpr double kLargestMma = 2.0 * 16 * 8 * 16;
    double as_halves = double(product.operations) * product.input_bits / 16;
    double rate = rates_.tensor_flops * (product.is_asynchronous ? 1 : rates_.mma_share);
    auto cycles = float(product.input_bits == 64 ? product.operations / (4 * rates_.fp64_lanes) : as_halves / rate);
    return {.instructions = product.is_asynchronous ? 1 : float(std::max(1.0, as_halves / kLargestMma)),
            .tensor = cycles,
            .shared = float(product.right_bytes + (step.operand(1).elements.empty() ? product.left_bytes : 0)) /
                      (kBanks * kBankBytes),
            .latency = product.is_asynchronous ? 0 : kMmaLatency};
  }

  /// The machine has a multiply-add, a shift-add, an add and a logical operation of three values, and offsets in
  /// addresses.
  bool folds_into_reader(uint32_t index) {
    const Step& step = code_.steps[index];
    if (step.writes.size() != 1 || ptx::is_float(step.form.types[0]) || readers_[step.writes[0]].empty()) return false;
    const std::vector<uint32_t>& readers = readers_[step.writes[0]];
    auto is_access = [&](uint32_t reader) { return !code_.steps[reader].form.effects.empty(); };
    if (step.is("add") && step.reads.size() == 1 && std::ranges::all_of(readers, is_access)) return true;
    if (readers.size() > 1 || readers[0] <= index || is_folded_[index] || is_folded_[readers[0]]) return false;
    const Step& reader = code_.steps[readers[0]];
    bool folds = (is_one_of(step, {"mul", "shl", "add", "sub"}) && is_one_of(reader, {"add", "sub"}) &&
                  !(step.is("add") && ptx::bits_of(step.form.types[0]) == 64)) ||
                 (is_one_of(step, {"and", "or", "xor", "not"}) && is_one_of(reader, {"and", "or", "xor"}));
    return is_folded_[readers[0]] = folds;
  }

  const Code& code_;
  const Rates& rates_;
  std::vector<std::vector<uint32_t>> readers_;  ///< By register.
  std::vector<bool> is_folded_;                 ///< Another step has become part of this one.
};

}  // namespace

float MachineOperation::scheduler_cycles() const {
  return std::max(instructions, models::kSchedulersPerSm * std::max({fp32, integer, fp64, special, tensor}));
}

void MachineOperation::add_to(Usage& usage, double warps) const {
  usage[Part::Issue] += warps * instructions / models::kSchedulersPerSm;
  usage[Part::Fp32] += warps * fp32;
  usage[Part::Integer] += warps * integer;
  usage[Part::Fp64] += warps * fp64;
  usage[Part::Special] += warps * special;
  usage[Part::Tensor] += warps * tensor;
  usage[Part::Barriers] += warps * barrier;
  usage[Part::Shared] += warps * shared;
  usage[Part::L1] += warps * l1;
}

std::vector<MachineOperation> machine_operations(const Code& code, const Loops& loops, const Rates& rates) {
  Assembler assembler(code, rates);
  std::vector<MachineOperation> operations(code.steps.size());
  for (uint32_t index = 0; index < code.steps.size(); ++index) operations[index] = assembler.operation(index);
  for (const Loop& loop : loops.loops) {
    for (uint32_t index : loop.overhead) {
      MachineOperation& shared_out = operations[index];
      for (float* amount : {&shared_out.instructions, &shared_out.fp32, &shared_out.integer, &shared_out.latency})
        *amount /= float(loop.unrolling);
    }
  }
  return operations;
}

}  // namespace heddle::profile
