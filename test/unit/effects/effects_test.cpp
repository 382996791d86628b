// A row of the instruction table is all that the checker and the profiler need to know of an instruction.
#include <gtest/gtest.h>

#include <algorithm>

#include "check/model/ptx_sites.h"
#include "profile/model/sites.h"
#include "ptx/instructions.h"
#include "ptx/parser.h"
#include "ptx/words.h"

namespace heddle::ptx {
namespace {

/// What both tools make of a kernel with one instruction.
struct Probed {
  explicit Probed(const std::string& instruction)
      : module(*parse(".version 8.0\n.target sm_80\n.address_size 64\n"
                      ".entry k() { .reg .b64 p; .reg .b32 x, y; " +
                      instruction + "; }")),
        profiled(module, module.functions[0]),
        probes(check::add_ptx_sites(module, checked)) {}

  Module module;
  profile::ProfileSites profiled;
  check::SiteTable checked;
  Probes probes;
};

TEST(Effects, ANewFormOfLoadIsOneRow) {
  Probed load("fetch.shared.v2.u32 [p], {x, y}");
  ASSERT_EQ(load.profiled.accesses.size(), 1U);
  profile::RequestType request = load.profiled.accesses[0].type;
  EXPECT_EQ(request.memory, profile::Memory::Shared);
  EXPECT_EQ(request.operation, profile::Operation::Load);
  EXPECT_EQ(request.bytes, 8);

  ASSERT_EQ(load.checked.sites.size(), 1U);
  EXPECT_EQ(load.checked.sites[0].event, abi::CheckEvent::Load);
  EXPECT_EQ(load.checked.sites[0].bytes, 8U);
  EXPECT_TRUE(load.checked.sites[0].flags & abi::kSiteAtomic);
  EXPECT_EQ(decode("fetch.shared.v2.u32")->effects[0].subject, 0);
}

TEST(Effects, ACopyReadsAndThenWrites) {
  Probed copy("cp.async.cg.shared.global [x], [p], 16, y");
  ASSERT_EQ(copy.profiled.accesses.size(), 2U);
  EXPECT_EQ(copy.profiled.accesses[0].type.memory, profile::Memory::Global);
  EXPECT_EQ(copy.profiled.accesses[1].type.operation, profile::Operation::Store);
  ASSERT_EQ(copy.checked.sites.size(), 2U);
  EXPECT_EQ(copy.checked.sites[1].event, abi::CheckEvent::Store);
  EXPECT_EQ(copy.checked.sites[1].bytes, 16U);
  EXPECT_TRUE(decode("cp.async.cg.shared.global")->effects[0].is_asynchronous);
}

TEST(Effects, TheOpcodesOrderPrevails) {
  EXPECT_EQ(decode("atom.add.u32")->effects[0].order, MemoryOrder::Relaxed);
  Probed release("red.release.cta.global.add.u32 [p], x");
  ASSERT_EQ(release.checked.sites.size(), 2U);
  EXPECT_EQ(release.checked.sites[0].event, abi::CheckEvent::Fence);
  EXPECT_TRUE(release.checked.sites[1].flags & abi::kSiteBlockScope);
}

TEST(Effects, OptionalOperandsAreFound) {
  Form reduction = *decode("bar.red.popc.u32"), copy = *decode("cp.async.ca.shared.global.L2::cache_hint");
  EXPECT_EQ(reduction.position_of(reduction.effects[0].size, 3), std::nullopt);
  EXPECT_EQ(reduction.position_of(reduction.effects[0].size, 4), 2U);
  EXPECT_EQ(copy.position_of(copy.effects[0].limit, 4), std::nullopt);
  EXPECT_EQ(copy.position_of(copy.effects[0].limit, 5), 3U);
}

struct Row {
  std::string_view mnemonic, modifiers, types, lowering;
};

constexpr Row kRows[] = {
#define PTX_OP(mnemonic, modifiers, types, operands, effect, lowering) {mnemonic, modifiers, types, #lowering},
#include "ptx/instructions.def"
};

/// With the first choice of each group that is not optional.
std::string simplest_opcode(const Row& row) {
  std::string opcode(row.mnemonic);
  for (std::string_view groups : {row.modifiers, row.types})
    for (std::string_view group : split(groups, " "))
      if (!group.ends_with('?')) opcode += "." + std::string(split(group, "|")[0]);
  std::ranges::replace(opcode, '*', '8');
  return opcode;
}

TEST(Effects, EveryAddressOfEveryRowHasAnEffect) {
  for (const Row& row : kRows) {
    std::string opcode = simplest_opcode(row);
    Result<Form> form = decode(opcode);
    ASSERT_TRUE(form.ok()) << opcode;
    if (row.lowering == "no_effect" || row.lowering == "image_query") continue;
    for (size_t operand = 0; operand < form->operands.size(); ++operand) {
      auto covers = [&](const Effect& effect) {
        using enum Action;  // These three act on opaque objects, or on ranges that only the engine knows.
        return effect.subject == operand || effect.action == Image || effect.action == Transfer ||
               effect.action == Fence;
      };
      EXPECT_TRUE(!form->operands[operand].name.starts_with('[') || std::ranges::any_of(form->effects, covers))
          << opcode;
    }
  }
}

}  // namespace
}  // namespace heddle::ptx
