#pragma once

#include "abi/entry_table.h"

namespace heddle::linkage {

/// The functions of the core that this code is linked with.
extern const abi::EntryTable kOwnTable;

}  // namespace heddle::linkage
