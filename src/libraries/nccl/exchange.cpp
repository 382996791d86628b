// Every call is sends and receives between pairs of ranks. A reduction gathers all its terms and adds them in the
// order of the ranks, so every rank gets the same bits.
#include "libraries/nccl/exchange.h"

#include <algorithm>
#include <list>
#include <set>

namespace heddle::nccl {

using namespace libraries;

struct Pattern {
  enum Ranks { kAll, kRoot, kCaller };

  std::string_view function;
  Ranks senders, receivers;
  bool splits;  ///< Each receiver gets its own piece of the source.
  enum { kOne, kJoined, kReduced } arrivals;
};

namespace {

constexpr Pattern kPatterns[] = {
    {"ncclAllReduce", Pattern::kAll, Pattern::kAll, false, Pattern::kReduced},
    {"ncclReduceScatter", Pattern::kAll, Pattern::kAll, true, Pattern::kReduced},
    {"ncclReduce", Pattern::kAll, Pattern::kRoot, false, Pattern::kReduced},
    {"ncclAllGather", Pattern::kAll, Pattern::kAll, false, Pattern::kJoined},
    {"ncclAlltoAll", Pattern::kAll, Pattern::kAll, true, Pattern::kJoined},
    {"ncclGather", Pattern::kAll, Pattern::kRoot, false, Pattern::kJoined},
    {"ncclScatter", Pattern::kRoot, Pattern::kAll, true, Pattern::kOne},
    {"ncclBroadcast", Pattern::kRoot, Pattern::kAll, false, Pattern::kOne},
    {"ncclBcast", Pattern::kRoot, Pattern::kAll, false, Pattern::kOne},
    {"ncclSend", Pattern::kCaller, Pattern::kRoot, false, Pattern::kOne},
    {"ncclRecv", Pattern::kRoot, Pattern::kCaller, false, Pattern::kOne},
};

/// By `ncclDataType_t`.
constexpr cudaDataType kTypes[] = {CUDA_R_8I,  CUDA_R_8U,  CUDA_R_32I, CUDA_R_32U,  CUDA_R_64I,     CUDA_R_64I,
                                   CUDA_R_16F, CUDA_R_32F, CUDA_R_64F, CUDA_R_16BF, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2};

/// One message: its length, by which a mismatch shows, and then its bytes.
struct Transfer {
  /// Says whether anything moved.
  bool advance() {
    Meeting& meeting = *exchange->meeting;
    bool is_header = done < sizeof announced;
    auto rest = is_header ? std::span(reinterpret_cast<char*>(&announced), sizeof announced).subspan(done)
                          : bytes.subspan(done - sizeof announced);
    size_t moved = sends ? meeting.send(peer, traffic, rest) : meeting.receive(peer, traffic, rest);
    done += moved;
    if (done >= sizeof announced && announced != bytes.size())
      fail(ncclInvalidUsage, "expects " + std::to_string(bytes.size()) + " bytes from rank " + std::to_string(peer) +
                                 ", which sends " + std::to_string(announced) + "; the ranks' calls must match");
    return moved;
  }

  [[noreturn]] void fail(ncclResult_t result, const std::string& what) const {
    exchange->meeting->failure = result;
    throw Cpu::Fault{"on rank " + std::to_string(exchange->meeting->rank) + " " + what, cudaErrorLaunchFailure};
  }

  const Exchange* exchange;
  int peer;
  Traffic traffic;
  bool sends;
  std::span<char> bytes;
  size_t announced = bytes.size(), done = 0;
};

void move_all(std::list<Transfer>& transfers) {
  wait_for([&](bool is_stalled) {
    std::set<std::tuple<Meeting*, int, Traffic, bool>> busy_rings;
    bool has_moved = false;
    for (Transfer& t : transfers) {
      if (!busy_rings.emplace(t.exchange->meeting.get(), t.peer, t.traffic, t.sends).second) continue;
      // What a peer sent before it left is still there to be read, so look for the loss first.
      bool is_lost = is_stalled && t.exchange->meeting->has_lost(t.peer), moves = t.advance();
      if (is_lost && !moves)
        t.fail(ncclRemoteError, "waits for rank " + std::to_string(t.peer) + ", but a rank has failed or ended");
      has_moved |= moves;
    }
    transfers.remove_if([](const Transfer& t) { return t.done == sizeof t.announced + t.bytes.size(); });
    return transfers.empty() ? Progress::Done : has_moved ? Progress::Some : Progress::None;
  });
}

/// `terms` has each rank's elements in turn.
template <class T>
void reduce_as(const Exchange& e, const void* terms, void* result) {
  // Sums and products of integers wrap.
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  int ranks = e.meeting->ranks;
  for (size_t i = 0; i < e.count; ++i) {
    T total = static_cast<const T*>(terms)[i];
    for (int rank = 1; rank < ranks; ++rank) {
      T term = static_cast<const T*>(terms)[rank * e.count + i];
      total = e.operation == ncclProd  ? T(Wide(total) * Wide(term))
              : e.operation == ncclMax ? std::max(total, term)
              : e.operation == ncclMin ? std::min(total, term)
                                       : T(Wide(total) + Wide(term));
    }
    static_cast<T*>(result)[i] = e.operation == ncclAvg ? T(total / ranks) : total;
  }
}

void reduce(const Exchange& e, void* terms, void* result) {
  constexpr std::array kExact{reduce_as<int8_t>,   reduce_as<uint8_t>, reduce_as<int32_t>,
                              reduce_as<uint32_t>, reduce_as<int64_t>, reduce_as<uint64_t>};
  if (size_t(e.type) < kExact.size()) return kExact[e.type](e, terms, result);
  if (e.type == ncclFloat32) return reduce_as<float>(e, terms, result);
  if (e.type == ncclFloat64) return reduce_as<double>(e, terms, result);
  std::vector<float> wide(e.count * e.meeting->ranks);
  convert({terms, kTypes[e.type]}, {wide.data(), CUDA_R_32F}, wide.size());
  reduce_as<float>(e, wide.data(), wide.data());
  convert({wide.data(), CUDA_R_32F}, {result, kTypes[e.type]}, e.count);
}

}  // namespace

Exchange::Exchange(Call& c) : pattern(std::ranges::find(kPatterns, c.name(), &Pattern::function)), function(c.name()) {
  while (c.next_is(Word::Kind::Pointer)) {
    const Word& buffer = c.next();
    if (!source) source = buffer.as<char*>();
    target = buffer.as<char*>();
  }
  count = c.integer("count", 0, int64_t{1} << 48);
  type = ncclDataType_t(c.integer("datatype", 0, ncclNumTypes - 1));
  if (pattern->arrivals == Pattern::kReduced) operation = ncclRedOp_t(c.integer("op", 0, ncclNumOps - 1));
  auto* comm = c.from_end(2).as<ncclComm*>();
  c.require(comm && comm->meeting, "`comm` is null");
  meeting = comm->meeting, stream = c.from_end(1).as<cudaStream_t>();
  if (c.next_is(Word::Kind::Integer)) root = int(c.integer("the root or peer", 0, meeting->ranks - 1));
}

void carry_out(Cpu& cpu, const std::vector<Exchange>& exchanges) try {
  std::list<Transfer> transfers;
  std::vector<std::tuple<const Exchange*, std::vector<char>, char*>> reductions;
  for (const Exchange& e : exchanges) {
    const Pattern& pattern = *e.pattern;
    size_t piece = e.count * bytes_of(kTypes[e.type]), whole = piece * e.meeting->ranks;
    auto is_among = [&](Pattern::Ranks ranks, int rank) { return ranks != Pattern::kRoot || rank == e.root; };
    bool only_sends = pattern.senders == Pattern::kCaller, only_receives = pattern.receivers == Pattern::kCaller;
    Traffic traffic = only_sends || only_receives ? Traffic::PointToPoint : Traffic::Collective;
    if (!only_receives && is_among(pattern.senders, e.meeting->rank)) {
      auto* source = const_cast<char*>(cpu.reach("sendbuff", e.source, pattern.splits ? whole : piece));
      for (int peer = 0; peer < e.meeting->ranks; ++peer)
        if (is_among(pattern.receivers, peer))
          transfers.push_back({&e, peer, traffic, true, {source + pattern.splits * peer * piece, piece}});
    }
    if (only_sends || !is_among(pattern.receivers, e.meeting->rank)) continue;
    char* target = cpu.reach("recvbuff", e.target, pattern.arrivals == Pattern::kJoined ? whole : piece);
    if (pattern.arrivals == Pattern::kReduced) target = get<1>(reductions.emplace_back(&e, whole, target)).data();
    for (int peer = 0; peer < e.meeting->ranks; ++peer)
      if (is_among(pattern.senders, peer))
        transfers.push_back(
            {&e, peer, traffic, false, {target + (pattern.arrivals != Pattern::kOne) * peer * piece, piece}});
  }
  move_all(transfers);
  for (auto& [exchange, terms, result] : reductions) reduce(*exchange, terms.data(), result);
} catch (...) {
  for (const Exchange& e : exchanges) e.meeting->give_up();
  throw;
}

}  // namespace heddle::nccl
