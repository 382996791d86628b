// A generated kernel with its launch, in a form that stays race-free when statements are taken out.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace heddle::fuzz {

/// PTX text with nested bodies: `text[0] bodies[0] text[1] ... text[n]`.
struct Statement {
  std::vector<std::string> text = {""};
  std::vector<std::vector<Statement>> bodies;
  bool can_unwrap = false;  ///< Its bodies are valid without it.
};

/// The kernel is `fuzz(input, output, far, u32 first, u32 second)`; see `Arena` for the buffers.
struct Program {
  std::array<uint32_t, 3> grid{}, block{};
  std::array<uint32_t, 2> scalars{};
  uint32_t shared_bytes = 0;
  uint32_t output_bytes = 0;
  std::string prologue;
  std::vector<Statement> body;
  std::vector<Statement> epilogue;

  std::string ptx() const;
};

inline constexpr uint32_t kMaxThreads = 2048;  ///< In a grid.
inline constexpr uint32_t kInputBytes = 1 << 20;
/// The input starts with a permutation of the numbers below `kMaxThreads`, as words.
inline constexpr uint32_t kPermutationBytes = 4 * kMaxThreads;
/// `far` can be read this far on each side of 0, -2^31, 2^31 and 2^32 elements of 1 or 4 bytes.
inline constexpr uint32_t kFarWindowBytes = 1 << 16;

Program generate(uint64_t seed);

/// Removes and unwraps statements, and shrinks the grid, for as long as `still_fails`.
Program shrink(Program program, const std::function<bool(const Program&)>& still_fails);

}  // namespace heddle::fuzz
