// Gives a loop a second copy for its interior: the trips that are far from every edge.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler::simd {

/// A gang tests on each trip that no index wraps, meets a clamp or leaves the data, and that all its lanes are active.
/// Here the trips on which those tests will pass are counted first, and taken by a copy of the loop without them.
///
/// Requires: a cleaned-up entry point in LCSSA form, each of whose loops has one latch. Branch weights mark the usual
/// paths, and a wrong one costs only time.
/// Assumes nothing of the program: what it guesses of a counter or a mask is checked after each trip.
/// Returns whether it made any copy, which then has much to simplify.
bool copy_interiors(llvm::Function& entry);

}  // namespace heddle::compiler::simd
