#include "ptx/instructions.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "ptx/lexer.h"
#include "ptx/words.h"

namespace heddle::ptx {
namespace {

using enum Flow;

/// A row's `effect` column.
struct Behaviour {
  constexpr Behaviour(Flow flow) : flow(flow) {}
  constexpr Behaviour(const char* clauses) : clauses(clauses) {}

  Flow flow = Acts;
  std::string_view clauses;
};

struct Row {
  std::string_view mnemonic, modifiers, types, operands;
  Behaviour behaviour;
};

constexpr Row kRows[] = {
#define PTX_OP(mnemonic, modifiers, types, operands, effect, lowering) {mnemonic, modifiers, types, operands, effect},
#include "ptx/instructions.def"
};

constexpr std::string_view kUnsupported[] = {
#define PTX_UNSUPPORTED(mnemonic) mnemonic,
#include "ptx/instructions.def"
};

/// The rows of each mnemonic; none for one that is unsupported.
const std::unordered_map<std::string_view, std::vector<uint32_t>>& rows_by_mnemonic() {
  static const auto* const index = [] {
    auto* rows = new std::unordered_map<std::string_view, std::vector<uint32_t>>;  // Outlives exit handlers.
    for (uint32_t row = 0; row < std::size(kRows); ++row) (*rows)[kRows[row].mnemonic].push_back(row);
    for (std::string_view mnemonic : kUnsupported) rows->try_emplace(mnemonic);
    return rows;
  }();
  return *index;
}

bool matches(std::string_view choice, std::string_view word) {
  size_t star = choice.find('*');
  if (star == std::string_view::npos) return choice == word;
  size_t rest = word.find_first_not_of("0123456789", star);
  return word.starts_with(choice.substr(0, star)) && rest > star && rest < word.size() &&
         word.substr(rest) == choice.substr(star + 1);
}

bool offers(std::string_view choices, std::string_view word) {
  return std::ranges::any_of(split(choices, " |?"), [&](std::string_view choice) { return matches(choice, word); });
}

bool takes_types(const Row& row, const std::vector<std::string_view>& types) {
  std::vector<std::string_view> groups = split(row.types, " ");
  return std::equal(groups.begin(), groups.end(), types.begin(), types.end(), offers);
}

/// Modifiers may come in any order, each from a group of its own.
bool takes_modifiers(const Row& row, const std::vector<std::string_view>& modifiers) {
  std::vector<std::string_view> groups = split(row.modifiers, " ");
  for (std::string_view modifier : modifiers) {
    auto group = std::find_if(groups.begin(), groups.end(), [&](auto choices) { return offers(choices, modifier); });
    if (group == groups.end()) return false;
    groups.erase(group);
  }
  return std::all_of(groups.begin(), groups.end(), [](std::string_view group) { return group.ends_with('?'); });
}

Type twice_as_wide(Type type) {
  if (bits_of(type) == 16) return is_signed(type) ? Type::S32 : Type::U32;
  return is_signed(type) ? Type::S64 : Type::U64;
}

OperandRule operand_rule(std::string_view text, const Form& form) {
  OperandRule rule{.is_optional = text.ends_with('?')};
  std::vector<std::string_view> parts = split(text, ":?");
  rule.name = parts[0];
  std::string_view type = parts.size() > 1 ? parts[1] : "0";
  if (type.size() == 1)
    rule.type = form.types[type[0] - '0'];
  else
    rule.type = type == "wide" ? twice_as_wide(form.types[0]) : *type_named(type);
  return rule;
}

Status explain_mismatch(const std::vector<uint32_t>& rows, const std::vector<std::string_view>& words) {
  if (rows.empty()) return Status::error("this instruction is not supported on the CPU, which runs PTX up to sm_90a");
  for (size_t i = 1; i < words.size(); ++i) {
    auto knows = [&](uint32_t row) {
      return offers(kRows[row].modifiers, words[i]) || offers(kRows[row].types, words[i]);
    };
    if (std::none_of(rows.begin(), rows.end(), knows))
      return Status::error(backquoted("." + std::string(words[i])) +
                           " is not supported here; the CPU runs PTX up to sm_90a");
  }
  return Status::error("this combination of modifiers and types is not supported; the CPU runs PTX up to sm_90a");
}

}  // namespace

bool Form::has(std::string_view modifier) const {
  return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

int Form::choice(std::initializer_list<std::string_view> choices) const {
  auto found = std::find_if(choices.begin(), choices.end(), [&](std::string_view one) { return has(one); });
  return found == choices.end() ? -1 : found - choices.begin();
}

// Optional operands are given from the first on, but for a cache policy, which comes with its modifier.
std::optional<size_t> Form::position_of(OperandRole role, size_t count) const {
  if (!role) return std::nullopt;
  size_t fixed = std::ranges::count(operands, false, &OperandRule::is_optional) + has("L2::cache_hint");
  size_t spare = count - std::min(count, fixed), position = 0;
  for (size_t rule = 0; rule <= *role; ++rule) {
    bool is_given = !operands[rule].is_optional || spare > 0;
    if (!is_given && rule == *role) return std::nullopt;
    spare -= is_given && operands[rule].is_optional;
    position += is_given;
  }
  return position <= count ? std::optional(position - 1) : std::nullopt;
}

Result<Form> decode(std::string_view opcode) {
  std::vector<std::string_view> words = split(opcode, "."), types;
  if (words.empty() || !is_mnemonic(words[0])) return Status::error("this is not a PTX instruction");
  Form form{.mnemonic = words[0]};
  for (size_t i = 1; i < words.size(); ++i) (type_named(words[i]) ? types : form.modifiers).push_back(words[i]);
  const std::vector<uint32_t>& rows = rows_by_mnemonic().at(form.mnemonic);
  for (uint32_t row : rows) {
    if (!takes_types(kRows[row], types) || !takes_modifiers(kRows[row], form.modifiers)) continue;
    form.row = row;
    for (size_t i = 0; i < types.size(); ++i) form.types[i] = *type_named(types[i]);
    for (std::string_view text : split(kRows[row].operands, ", ")) form.operands.push_back(operand_rule(text, form));
    form.flow = kRows[row].behaviour.flow;
    form.effects = effects_of(kRows[row].behaviour.clauses, form);
    return form;
  }
  return explain_mismatch(rows, words);
}

const Result<Form>& FormCache::of(std::string_view opcode) {
  auto known = forms_.find(opcode);
  return (known == forms_.end() ? forms_.emplace(opcode, decode(opcode)).first : known)->second;
}

bool is_mnemonic(std::string_view name) { return rows_by_mnemonic().contains(name); }

bool is_special_register(std::string_view name) {
  static constexpr std::string_view kNames[] = {
#define PTX_SPECIAL(name) name,
#include "ptx/special_registers.def"
  };
  return std::any_of(std::begin(kNames), std::end(kNames), [&](std::string_view known) {
    return known.ends_with('*') ? name.starts_with(known.substr(0, known.size() - 1)) : name == known;
  });
}

}  // namespace heddle::ptx
