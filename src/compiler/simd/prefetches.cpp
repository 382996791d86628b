// A CPU has room for only a dozen or two fetches at once, and stalls at the next. So where a block loads its data and
// then works on it in shared memory, the next blocks' data is fetched a little in each of those steps:
//
//   tile[t] = in[i];                   notes where `in` is being read
//   for (...) { __syncthreads(); ...   each sweep fetches an eighth of a later block's part of `in`
#include "compiler/simd/prefetches.h"

#include "abi/kernel_abi.h"
#include "compiler/simd/gang_values.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

constexpr int64_t kCacheLine = 64;
constexpr int64_t kFarthest = 8192;  ///< More would be gone from L1 before it was used.
constexpr size_t kMostStreams = 16;  ///< These two only bound the code of each sweep.
constexpr int64_t kLargestRun = 64 * 1024;

enum class Cache { Second = 2, First = 3 };

void prefetch(LaneBuilder& b, Value* start, int64_t bytes, Cache cache) {
  for (int64_t offset = 0; offset < bytes; offset += kCacheLine) {
    Value *read = b.getInt32(0), *data = b.getInt32(1);
    b.CreateIntrinsic(Intrinsic::prefetch, {b.getPtrTy()},
                      {b.CreatePtrAdd(start, b.getInt64(offset)), read, b.getInt32(static_cast<int>(cache)), data});
  }
}

}  // namespace

bool Prefetcher::leave_to_sweeps(const ThreadAccess& access, Value* start, int64_t stride) {
  if (!values_.traversal.prefetches_in_sweeps || values_.layout.segments() > 1) return false;
  LaneBuilder& b = values_.b;
  SmallVector<Stream>& streams = values_.gang.streams;
  // Accesses at constant distances from each other are taken to cover one run, which ends with the last of them.
  auto [root, offset] = split_constant(access.address());
  std::pair key(root, unsigned{access.is_load()});
  if (!runs_.contains(key)) {
    if (streams.size() == kMostStreams) return false;
    runs_[key] = {streams.size(), offset};
    streams.push_back({b.variable(b.getPtrTy()), 0, access.is_load()});
  }
  Run& run = runs_[key];
  Stream& stream = streams[run.stream];
  if (run.offsets.insert(offset).second)
    stream.block_bytes = std::min(stream.block_bytes + values_.layout.threads() * stride, kLargestRun);
  if (offset >= run.last_offset) b.CreateStore(b.CreatePtrAdd(start, b.getInt64(b.width * stride)), stream.end);
  run.last_offset = std::max(run.last_offset, offset);
  return true;
}

void Prefetcher::after_segment(const ThreadAccess& access, Value* start, int64_t stride) {
  if (access.space() != Space::Global) return;
  LaneBuilder& b = values_.b;
  const Traversal& traversal = values_.traversal;
  const Loop* loop = values_.plan.order.loops.getLoopFor(access.instruction->getParent());
  int64_t bytes = values_.layout.segment * stride;
  if (!loop && leave_to_sweeps(access, start, stride)) return;
  // The next trip of a loop that yields is far away, and comes when the whole batch has taken this one.
  bool is_next_trip = traversal.batch > 1 && traversal.yielding_loops.lookup(loop) == 1;
  Value* distance = nullptr;
  if (is_next_trip && !is_grid_stride(*loop)) {
    // It will be as far on from this trip as this is from the last.
    AllocaInst* last = b.variable(b.getInt64Ty());
    IRBuilder<>(last->getParent()->getTerminator()).CreateStore(b.getInt64(0), last);
    Value* here = b.CreatePtrToInt(start, b.getInt64Ty());
    distance = b.CreateSub(here, b.CreateLoad(b.getInt64Ty(), last));
    b.CreateStore(here, last);
  } else if (access.is_store() && (is_next_trip || !values_.layout.is_1d() || traversal.prefetched_elements == 0)) {
    return;  // Stores wait only for a load that cannot be forwarded to, as after a barrier.
  } else if (is_next_trip) {
    Value* blocks =
        load_field(b, b.getInt32Ty(), values_.gang.argument(GangArgument::Launch), offsetof(abi::Launch, grid));
    distance = b.CreateMul(b.CreateZExt(blocks, b.getInt64Ty()), b.getInt64(values_.layout.block[0] * stride));
  } else {
    unsigned chosen = traversal.prefetched_bytes.lookup(loop);
    distance = b.getInt64(chosen ? chosen : std::min(traversal.prefetched_elements * stride, kFarthest));
  }
  if (distance != b.getInt64(0))
    prefetch(b, b.CreatePtrAdd(start, distance), bytes, is_next_trip ? Cache::Second : Cache::First);
}

void prefetch_share(LaneBuilder& b, const Gang& gang, Value* share, unsigned shares) {
  int64_t loaded = 0;
  for (const Stream& stream : gang.streams) loaded += stream.is_load ? stream.block_bytes : 0;
  for (const Stream& stream : gang.streams) {
    auto bytes = static_cast<int64_t>(alignTo(divideCeil(stream.block_bytes, shares), kCacheLine));
    Value* offset = b.CreateAdd(b.CreateMul(share, b.getInt64(bytes)),
                                b.getInt64(std::max(loaded, kFarthest) - stream.block_bytes));
    prefetch(b, b.CreatePtrAdd(b.CreateLoad(b.getPtrTy(), stream.end), offset), bytes,
             loaded > kFarthest ? Cache::Second : Cache::First);
  }
}

}  // namespace heddle::compiler::simd
