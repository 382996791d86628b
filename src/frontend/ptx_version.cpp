#include "frontend/ptx_version.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include "nvcc/targets.h"
#include "ptx/instructions.h"
#include "ptx/parser.h"
#include "ptx/targets.h"
#include "support/gpu_models.h"

namespace heddle::frontend {
namespace {

using namespace llvm;

/// That of CUDA 11.0. Heddle's runtime needs a later driver than that anyway.
constexpr int kOldestVersion = 70;
constexpr int kSpecificFeaturesVersion = 80, kFamilyFeaturesVersion = 88, kNewestVersion = 90;
/// It has all that the table has for 8.6 to 9.0a, but for the combinations that ptx_versions.def lists.
constexpr int kHopperVersion = 85;
constexpr int kLargeParametersVersion = 81;
constexpr uint64_t kSmallParameterBytes = 4096;

struct Row {
  int version;
  StringRef text;
};

constexpr Row kWords[] = {
#define PTX_WORDS(version, words) {version, words},
#include "frontend/ptx_versions.def"
};
constexpr Row kCombinations[] = {
#define PTX_COMBINATION(version, words) {version, words},
#include "frontend/ptx_versions.def"
};
constexpr Row kTexts[] = {
#define PTX_TEXT(version, text) {version, text},
#include "frontend/ptx_versions.def"
};

int version_of_opcode(StringRef opcode, int if_unknown) {
  static const StringMap<int> versions = [] {
    StringMap<int> map;
    for (const Row& row : kWords)
      for (StringRef word : split(row.text, ' ')) map[word] = row.version;
    return map;
  }();
  // Old words in a new arrangement are no row of the instruction table.
  bool is_known = ptx::decode(opcode).ok(),
       is_after_ampere = ptx::requirement_of(opcode).capability > models::kOldestOnCpu;
  if (is_known && is_after_ampere) if_unknown = kHopperVersion;
  int version = is_known && !is_after_ampere ? 0 : if_unknown;
  SmallVector<StringRef> words(split(opcode, '.'));
  for (StringRef word : words) version = std::max(version, versions.contains(word) ? versions.at(word) : if_unknown);
  for (const Row& row : kCombinations)
    if (all_of(split(row.text, ' '), [&](StringRef word) { return is_contained(words, word); }))
      version = std::max(version, row.version);
  return version;
}

}  // namespace

int oldest_ptx_version(std::string_view ptx, const image::Target& target) {
  // libcu++ writes what CUDA 13.0 takes. For 8.x, nothing has been added since the working version.
  int if_unknown = target.capability >= 90 ? kNewestVersion : nvcc::working_ptx_version(target);
  Result<ptx::Module> module = ptx::parse(ptx);
  if (!module.ok()) return if_unknown;

  int version = std::max(kOldestVersion, models::architecture(target.capability).first_ptx_version);
  auto need = [&](bool condition, int other) { version = std::max(version, condition ? other : 0); };
  need(target.features == image::Features::Specific, kSpecificFeaturesVersion);
  need(target.features == image::Features::Family, kFamilyFeaturesVersion);
  for (const Row& row : kTexts) need(StringRef(ptx).contains(row.text), row.version);
  StringSet<> opcodes;
  for (const ptx::Function& function : module->functions) {
    need(function.parameter_bytes > kSmallParameterBytes, kLargeParametersVersion);
    for (const ptx::Instruction& instruction : function.instructions) opcodes.insert(instruction.opcode);
  }
  for (StringRef opcode : opcodes.keys()) version = std::max(version, version_of_opcode(opcode, if_unknown));
  return version;
}

void set_ptx_version(std::string& ptx, int version) {
  constexpr std::string_view kDirective = "\n.version ";
  size_t at = ptx.find(kDirective);
  if (at == std::string::npos) return;
  at += kDirective.size();
  ptx.replace(at, ptx.find('\n', at) - at, std::to_string(version / 10) + "." + std::to_string(version % 10));
}

}  // namespace heddle::frontend
