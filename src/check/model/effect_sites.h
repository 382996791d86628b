// The events by which the checker hears of an effect (ptx/effects.h), whether in inline assembly or in a whole module.
#pragma once

#include "check/model/site_table.h"
#include "ptx/instructions.h"

namespace heddle::check {

/// In their order, with no place yet. A release is a fence and then the access.
/// There are none for what only the thread itself can see.
///
/// `bytes` is `Effect::bytes`, or the operand that stands for it. `has_size` is whether the instruction has that
/// operand.
std::vector<SiteInfo> sites_of(const ptx::Form& form, const ptx::Effect& effect, uint32_t bytes, bool has_size);

/// Whether an event gives its kernel `KernelFacts::has_fences`.
bool orders_some_threads(abi::CheckEvent event);

}  // namespace heddle::check
