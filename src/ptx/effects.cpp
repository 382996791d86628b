#include "ptx/effects.h"

#include <algorithm>
#include <cassert>
#include <cstdio>
#include <span>
#include <utility>

#include "ptx/instructions.h"
#include "ptx/words.h"

namespace heddle::ptx {
namespace {

template <class T>
using Meaning = std::pair<std::string_view, T>;

constexpr Meaning<Action> kActions[] = {{"read", Action::Read},
                                        {"write", Action::Write},
                                        {"update", Action::Update},
                                        {"fence", Action::Fence},
                                        {"barrier", Action::Barrier},
                                        {"meet", Action::Meet},
                                        {"image", Action::Image},
                                        {"call", Action::Call},
                                        {"commit", Action::Commit},
                                        {"await", Action::Await},
                                        {"transfer", Action::Transfer},
                                        {"proxy", Action::ProxyFence},
                                        {"cluster", Action::ClusterBarrier}};
constexpr Meaning<Group> kGroups[] = {{"bulk", Group::Bulk}, {"products", Group::Products}};
constexpr Meaning<StateSpace> kSpaces[] = {{"global", StateSpace::Global},
                                           {"shared", StateSpace::Shared},
                                           {"shared::cluster", StateSpace::Shared},
                                           {"shared::cta", StateSpace::Shared},
                                           {"local", StateSpace::Local},
                                           {"const", StateSpace::Constant},
                                           {"param", StateSpace::Parameter},
                                           {"param::entry", StateSpace::Parameter},
                                           {"param::func", StateSpace::Parameter}};
constexpr Meaning<MemoryOrder> kOrders[] = {{"relaxed", MemoryOrder::Relaxed},
                                            {"acquire", MemoryOrder::Acquire},
                                            {"release", MemoryOrder::Release},
                                            {"acq_rel", MemoryOrder::AcquireRelease},
                                            {"sc", MemoryOrder::Sequential}};
constexpr Meaning<Caching> kCachings[] = {
    {"nc", Caching::Invariant}, {"uniform", Caching::Uniform}, {"cv", Caching::Never}};
constexpr Meaning<Extent> kExtents[] = {
    {"object", Extent::BarrierObject}, {"rows", Extent::Row}, {"matrix", Extent::Matrix}};
constexpr Meaning<Meeting> kMeetings[] = {
    {"shuffle", Meeting::Shuffle}, {"vote", Meeting::Vote}, {"match", Meeting::Match}, {"reduce", Meeting::Reduce}};
constexpr Meaning<bool Effect::*> kFlags[] = {{"cta", &Effect::is_block_scoped}, {"volatile", &Effect::is_volatile},
                                              {"mmio", &Effect::is_volatile},    {"async", &Effect::is_asynchronous},
                                              {"exch", &Effect::ignores_old},    {"cas", &Effect::compares},
                                              {"arrive", &Effect::only_arrives}, {"aligned", &Effect::is_aligned}};
constexpr Meaning<OperandRole Effect::*> kRoles[] = {
    {"value", &Effect::value}, {"size", &Effect::size}, {"limit", &Effect::limit}, {"pitch", &Effect::pitch}};
constexpr Meaning<uint32_t> kVectorLengths[] = {{"v2", 2}, {"v4", 4}, {"v8", 8}};
constexpr Meaning<uint32_t> kRowLanes[] = {{"x1", 8}, {"x2", 16}};
constexpr uint32_t kRowElements = 8;

/// Sets `result` if `table` has the word.
template <class T, size_t N>
bool look_up(const Meaning<T> (&table)[N], std::string_view word, T& result) {
  const auto* found = std::ranges::find(table, word, &Meaning<T>::first);
  if (found != std::end(table)) result = found->second;
  return found != std::end(table);
}

OperandRole role_named(std::string_view name, const Form& form) {
  auto rule = std::ranges::find(form.operands, name, &OperandRule::name);
  return rule == form.operands.end() ? OperandRole() : uint8_t(rule - form.operands.begin());
}

/// Takes a modifier of the opcode, or one that the row implies.
bool apply_modifier(std::string_view word, Effect& effect) {
  if (bool Effect::* flag = nullptr; look_up(kFlags, word, flag)) return effect.*flag = true;
  return look_up(kOrders, word, effect.order) || look_up(kCachings, word, effect.caching) ||
         look_up(kRowLanes, word, effect.lanes);
}

bool apply_word(std::string_view word, const Form& form, Effect& effect) {
  if (size_t equals = word.find('='); equals != std::string_view::npos) {
    OperandRole Effect::* role = nullptr;
    return look_up(kRoles, word.substr(0, equals), role) && (effect.*role = role_named(word.substr(equals + 1), form));
  }
  if (OperandRole subject = role_named(word, form)) return (effect.subject = subject).has_value();
  return look_up(kSpaces, word, effect.space) || look_up(kExtents, word, effect.extent) ||
         look_up(kMeetings, word, effect.meeting) || look_up(kGroups, word, effect.group) ||
         apply_modifier(word, effect);
}

Effect effect_of(std::string_view clause, const Form& form) {
  std::vector<std::string_view> words = split(clause, " ");
  Effect effect{.space = space_named_by(form)};
  [[maybe_unused]] bool is_understood = look_up(kActions, words[0], effect.action);
  for (std::string_view word : std::span(words).subspan(1)) is_understood &= apply_word(word, form, effect);
  assert(is_understood && "a row's effects use the words that instructions.def lists");

  uint32_t elements = effect.extent == Extent::Row ? kRowElements : 1;
  for (std::string_view modifier : form.modifiers) {
    apply_modifier(modifier, effect);
    look_up(kVectorLengths, modifier, elements);
  }
  if (effect.is_access() && effect.extent != Extent::Matrix) effect.element_bytes = bits_of(form.types[0]) / 8;
  effect.bytes = effect.element_bytes * elements;
  if (effect.action == Action::Transfer) effect.space = StateSpace::Shared;  // That of its `mbarrier`.
  if (effect.extent == Extent::BarrierObject) effect.bytes = effect.element_bytes = sizeof(uint64_t);
  effect.is_asynchronous &= effect.is_access();
  return effect;
}

}  // namespace

std::vector<Effect> effects_of(std::string_view clauses, const Form& form) {
  std::vector<Effect> effects;
  for (std::string_view clause : split(clauses, ";")) effects.push_back(effect_of(clause, form));
  return effects;
}

MatrixLines matrix_lines(const Form& form) {
  uint32_t m = 0, n = 0, k = 0;
  for (std::string_view modifier : form.modifiers)  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    std::sscanf(std::string(modifier).c_str(), "m%un%uk%u", &m, &n, &k);
  MatrixLines lines{form.has("b") ? k : m, form.has("a") ? k : n, bits_of(form.types[0])};
  if (form.has("col")) std::swap(lines.count, lines.elements);
  return lines;
}

StateSpace space_named_by(const Form& form) {
  StateSpace space = StateSpace::Generic;
  for (std::string_view modifier : form.modifiers) look_up(kSpaces, modifier, space);
  return space;
}

}  // namespace heddle::ptx
