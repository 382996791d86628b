// Functions of releases after nccl.h's, which a library that was built for one, such as PyTorch, links. Without these
// its calls would reach NVIDIA's library, with a communicator of Heddle's.
#include <nccl.h>

#include "libraries/common/cpu.h"

#define HEDDLE_NEWER(name)                                                                                \
  extern "C" ncclResult_t nccl##name() {                                                                  \
    heddle::libraries::hint("nccl" #name " was refused: Heddle has the host's calls of NCCL 2.28 alone"); \
    return ncclInvalidUsage;                                                                              \
  }
HEDDLE_NEWER(AllGatherConfig)
HEDDLE_NEWER(AllReduceConfig)
HEDDLE_NEWER(AlltoAllConfig)
HEDDLE_NEWER(BroadcastConfig)
HEDDLE_NEWER(GatherConfig)
HEDDLE_NEWER(ReduceConfig)
HEDDLE_NEWER(ReduceScatterConfig)
HEDDLE_NEWER(ScatterConfig)
HEDDLE_NEWER(CommGetUniqueId)
HEDDLE_NEWER(CommGrow)
HEDDLE_NEWER(CommMemStats)
HEDDLE_NEWER(CommQueryProperties)
HEDDLE_NEWER(CommResume)
HEDDLE_NEWER(CommSuspend)
HEDDLE_NEWER(DevCommCreate)
HEDDLE_NEWER(DevCommDestroy)
HEDDLE_NEWER(GetLsaDevicePointer)
HEDDLE_NEWER(GetLsaMultimemDevicePointer)
HEDDLE_NEWER(GetMultimemDeviceLeInfo)
HEDDLE_NEWER(GetMultimemDevicePointer)
HEDDLE_NEWER(GetPeerDeviceLeInfo)
HEDDLE_NEWER(GetPeerDevicePointer)
HEDDLE_NEWER(PutSignal)
HEDDLE_NEWER(SetEncryption)
HEDDLE_NEWER(Signal)
HEDDLE_NEWER(WaitSignal)
HEDDLE_NEWER(WinGetUserPtr)
