// The one symbol of libheddle.so.1.
#include "linkage/entry_table.h"

extern "C" {

/// Does nothing unless `heddle profile` started the process.
void __heddle_start_profile();
/// The same for `heddle check`.
void heddle_attach_checker();

/// A thin library calls this before anything else, so a tool that starts here misses nothing.
const heddle::abi::EntryTable* heddle_open() {
  [[maybe_unused]] static const bool has_started_tools = [] {
    heddle_attach_checker();
    __heddle_start_profile();
    return true;
  }();
  return &heddle::linkage::kOwnTable;
}

}  // extern "C"
