// What one rank sends and receives for one call, and how the calls of a group are carried out together.
#pragma once

#include "libraries/common/entries.h"
#include "libraries/nccl/meeting.h"

namespace heddle::nccl {

struct Exchange {
  /// Reads and checks the arguments of a collective, a send or a receive.
  explicit Exchange(libraries::Call& call);

  const struct Pattern* pattern;
  const char* function;
  const char* source = nullptr;
  char* target = nullptr;
  size_t count;
  ncclDataType_t type;
  ncclRedOp_t operation = ncclSum;
  int root = 0;  ///< Or the peer.
  std::shared_ptr<Meeting> meeting;
  cudaStream_t stream;
};

/// Moves the data of all at once, so that none waits for another. Those that share a ring keep their order.
void carry_out(libraries::Cpu& cpu, const std::vector<Exchange>& exchanges);

}  // namespace heddle::nccl

struct ncclComm {
  std::shared_ptr<heddle::nccl::Meeting> meeting;
};
