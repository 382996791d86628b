#include "linkage/entry_table.h"

#include <iterator>

// Only their addresses are wanted, so the types do not matter.
#define HEDDLE_ENTRY(api, name) extern "C" void name();
#include "entries.def"
#undef HEDDLE_ENTRY

namespace heddle::linkage {
namespace {

void (*const kFunctions[])() = {
#define HEDDLE_ENTRY(api, name) name,
#include "entries.def"  // NOLINT(readability-duplicate-include)
#undef HEDDLE_ENTRY
};

constexpr char kNames[] =
#define HEDDLE_ENTRY(api, name) #name "\0"
#include "entries.def"  // NOLINT(readability-duplicate-include)
    ;

}  // namespace

const abi::EntryTable kOwnTable = {abi::kEntryTableVersion, std::size(kFunctions), kNames, kFunctions};

}  // namespace heddle::linkage
