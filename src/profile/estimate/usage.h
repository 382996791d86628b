// What a launch, or one of its lines, asks of each part of a GPU.
#pragma once

#include <array>
#include <cstdint>

namespace heddle::profile {

enum class Part : uint8_t {
  // Each SM has its own. Their cycles are summed over all blocks.
  Issue,
  Fp32,
  Integer,
  Fp64,
  Special,
  Tensor,
  Barriers,
  Shared,         ///< This and the next two are uses of one data path.
  SharedAtomics,  ///<
  L1,             ///<
  Link,           ///< Between an SM and L2.
  // The GPU has one of each.
  L2,
  Dram,
  Atomics,
  // A block's slowest warp, with the SM to itself. Summed over all blocks.
  Chain,    ///< Instructions that wait for each other.
  Waiting,  ///< For global memory.
  // No cycles, but bytes.
  L2Reads,
  L2Writes,
  DramReads,
  DramWrites,
  Count
};

struct Usage {
  std::array<double, size_t(Part::Count)> amounts{};

  double& operator[](Part part) { return amounts[size_t(part)]; }
  double operator[](Part part) const { return amounts[size_t(part)]; }
  void add(const Usage& other, double times = 1) {
    for (size_t part = 0; part < amounts.size(); ++part) amounts[part] += other.amounts[part] * times;
  }
};

/// How a launch's blocks differ, in units of the mean block.
struct Imbalance {
  double issue = 1, chain = 1;  ///< The most that one has.
  double spread = 0;            ///< The standard deviation of their instructions.

  void add(const Imbalance& other, double times = 1) {
    *this = {issue + other.issue * times, chain + other.chain * times, spread + other.spread * times};
  }
};

}  // namespace heddle::profile
