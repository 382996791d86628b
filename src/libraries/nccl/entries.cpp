// NCCL's functions, with the routines for communicators and groups.
#include <algorithm>
#include <cstring>
#include <random>

#include "libraries/nccl/exchange.h"

namespace heddle::nccl {
namespace {

using namespace libraries;

const Library& library() {
  static const auto* library = new Library{.title = "NCCL",
                                           .nvidia = {"NCCL", {"libnccl.so.2"}},
                                           .statuses = {ncclUnhandledCudaError, ncclSystemError, ncclInvalidArgument,
                                                        ncclUnhandledCudaError, ncclInvalidUsage},
                                           .uses_openblas = false};
  return *library;
}

constexpr std::string_view kIdPrefix = "/heddle-nccl-";
constexpr int kMostRanks = 256;

/// What a thread has asked for since its outermost `ncclGroupStart`. A call outside a group is a group of one.
struct Group {
  int depth = 0;
  std::vector<std::function<bool()>> arrivals;  ///< Each is asked until it says that the other ranks have come.
  std::vector<Exchange> exchanges;
};
thread_local Group group;

class OnDevice {
 public:
  explicit OnDevice(int device) { cudaGetDevice(&earlier_), cudaSetDevice(device); }
  ~OnDevice() { cudaSetDevice(earlier_); }

 private:
  int earlier_ = 0;
};

void must(cudaError_t error) {
  if (error != cudaSuccess) throw Refusal{ncclUnhandledCudaError, cudaGetErrorString(error)};
}

void make_wait(cudaStream_t stream, cudaStream_t other) {
  cudaEvent_t event;
  must(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  cudaError_t error = cudaEventRecord(event, other);
  if (!error) error = cudaStreamWaitEvent(stream, event, 0);
  cudaEventDestroy(event);
  must(error);
}

/// A device's calls become one piece of work, in the first's stream, with which the other streams keep step.
void submit_on_one_device(const std::vector<Exchange>& exchanges) {
  const Exchange& first = exchanges.front();
  OnDevice device(first.meeting->device);
  for (const Exchange& other : exchanges)
    if (other.stream != first.stream) make_wait(first.stream, other.stream);
  must(submit_to_cpu(first.function, first.stream, [exchanges](Cpu& cpu) { carry_out(cpu, exchanges); }));
  for (const Exchange& other : exchanges)
    if (other.stream != first.stream) make_wait(other.stream, first.stream);
}

void end_if_outermost() {
  if (group.depth) return;
  Group ended = std::exchange(group, {});
  wait_for([&](bool) {
    std::erase_if(ended.arrivals, [](const auto& has_arrived) { return has_arrived(); });
    return ended.arrivals.empty() ? Progress::Done : Progress::None;
  });
  std::map<int, std::vector<Exchange>> by_device;
  for (const Exchange& exchange : ended.exchanges) by_device[exchange.meeting->device].push_back(exchange);
  for (const auto& [device, exchanges] : by_device) submit_on_one_device(exchanges);
}

void start_group(Call&) { ++group.depth; }

void end_group(Call& c) {
  if (!group.depth) c.unsupported("no group was started");
  --group.depth;
  end_if_outermost();
}

void communicate(Call& c) {
  if (Exchange exchange(c); exchange.count) group.exchanges.push_back(exchange);
  end_if_outermost();
}

std::string new_name() {
  std::random_device random;
  return std::string(kIdPrefix) + std::to_string(random()) + "-" + std::to_string(random()) + "-" +
         std::to_string(random());
}

void make_id(Call& c) { new_name().copy((c.object<ncclUniqueId>("id") = {}).internal, NCCL_UNIQUE_ID_BYTES); }

ncclComm* join(const std::string& name, int ranks, int rank, int device) {
  auto meeting = std::make_shared<Meeting>(name, ranks, rank, device);
  group.arrivals.emplace_back([meeting] { return meeting->have_all_joined(); });
  return new ncclComm{meeting};
}

void init_rank(Call& c) {
  auto& comm = c.object<ncclComm*>("comm");
  auto ranks = int(c.integer("nranks", 1, kMostRanks)), rank = int(c.integer("rank", 0, ranks - 1)), device = 0;
  c.integer("nId", 1);
  const char* id = c.object<ncclUniqueId>("the id").internal;
  std::string name(id, strnlen(id, NCCL_UNIQUE_ID_BYTES));
  c.require(name.starts_with(kIdPrefix), "its id was not made by ncclGetUniqueId on a CPU, or did not reach this rank");
  must(cudaGetDevice(&device));
  comm = join(name, ranks, rank, device);
  end_if_outermost();
}

void init_all(Call& c) {
  auto* comms = &c.object<ncclComm*>("comms");
  int present = 0, ranks = int(c.integer("ndev", 1, kMostRanks));
  const int* devices = c.next().as<const int*>();
  must(cudaGetDeviceCount(&present));
  auto device = [&](int rank) { return devices ? devices[rank] : rank; };
  for (int rank = 0; rank < ranks; ++rank)
    if (device(rank) < 0 || device(rank) >= present)
      throw Refusal{ncclUnhandledCudaError, "there is no device " + std::to_string(device(rank)) +
                                                "; HEDDLE_CPU_DEVICES sets how many there are"};
  std::string name = new_name();
  for (int rank = 0; rank < ranks; ++rank) comms[rank] = join(name, ranks, rank, device(rank));
  end_if_outermost();
}

void split(Call& c) {
  std::shared_ptr<Meeting> parent = c.object<ncclComm>("comm").meeting;
  int color = c.next().as<int>(), key = c.next().as<int>();
  auto* child = &(c.object<ncclComm*>("newcomm") = nullptr);
  group.arrivals.emplace_back([=, round = parent->vote({color, key})] {
    if (*child) return (*child)->meeting->have_all_joined();
    auto votes = parent->votes(round);
    if (!votes || color == NCCL_SPLIT_NOCOLOR) return votes.has_value();
    int ranks = 0, rank = 0;
    for (int other = 0; other < parent->ranks; ++other) {
      auto [its_color, its_key] = (*votes)[other];
      ranks += its_color == color;
      rank += its_color == color && std::pair(its_key, other) < std::pair(key, parent->rank);
    }
    std::string name = parent->name + "-" + std::to_string(round) + "-" + std::to_string(color);
    *child = new ncclComm{std::make_shared<Meeting>(name, ranks, rank, parent->device)};
    return false;
  });
  end_if_outermost();
}

// Work that is still in a stream keeps the meeting.
void finalize(Call& c) { c.pointer("comm"); }

void destroy(Call& c) {
  std::unique_ptr<ncclComm> comm(c.next().as<ncclComm*>());
  if (comm && c.is_named("Abort")) comm->meeting->give_up();
}

void describe(Call& c) {
  const Meeting& m = *c.object<ncclComm>("comm").meeting;
  c.give(c.is_named("Count")    ? m.ranks
         : c.is_named("Rank")   ? m.rank
         : c.is_named("Device") ? m.device
                                : int(m.failure));
}

void register_buffer(Call& c) {
  c.pointer("comm");
  Word buffer = c.next();
  c.skip();
  c.give(buffer);
}

void allocate(Call& c) {
  void** pointer = &c.object<void*>("ptr");
  must(cudaMalloc(pointer, c.next().bits));
}

void deallocate(Call& c) { must(cudaFree(c.next().as<void*>())); }
void get_version(Call& c) { c.give(NCCL_VERSION_CODE); }

bool is_gpu() {
  bool is_gpu = false;
  return __heddleEnterDevice(&is_gpu) == cudaSuccess && is_gpu;
}

/// NVIDIA's library issues a group's work at its end, which is too late for the recording of any one call.
int enter_nccl(const Library& library, const char* name, Role role, Routine* routine,
               std::initializer_list<Word> words) {
  if (std::string_view(name) == "ncclGroupSimulateEnd") group.depth -= group.depth && is_gpu();
  if (role != Role::Work || !group.depth || !is_gpu() || !is_being_captured(std::rbegin(words)->as<cudaStream_t>()))
    return libraries::enter(library, name, role, routine, words);
  hint(std::string(name) + " was refused: on a GPU, Heddle cannot capture a group of calls in a graph");
  return ncclInvalidUsage;
}

}  // namespace

#define __HEDDLE_NCCL(name, role, routine, ...) \
  HEDDLE_ENTRY_THROUGH(enter_nccl, ncclResult_t, nccl##name, role, routine, __VA_ARGS__)
#include <heddle/nccl_routines.def>

extern "C" {

ncclResult_t ncclGroupStart() {
  group.depth += is_gpu();
  return ncclResult_t(enter(library(), __func__, Role::Host, start_group, {}));
}

ncclResult_t ncclGroupEnd() {
  group.depth -= group.depth && is_gpu();
  return ncclResult_t(enter(library(), __func__, Role::Host, end_group, {}));
}

void ncclResetDebugInit() { enter(library(), __func__, Role::Host, ignored, {}); }

// The id is passed by value, which a word cannot be.
ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int count, ncclUniqueId id, int rank, ncclConfig_t* config) {
  if (!is_gpu())
    return ncclResult_t(enter(library(), "ncclCommInitRank", Role::Host, init_rank, {comm, count, rank, 1, &id}));
  // The shorter function, which old releases have too, ignores the last argument.
  void* nvidias = library().nvidia.find(config ? __func__ : "ncclCommInitRank");
  return nvidias ? reinterpret_cast<decltype(&ncclCommInitRankConfig)>(nvidias)(comm, count, id, rank, config)
                 : ncclSystemError;
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int count, ncclUniqueId id, int rank) {
  return ncclCommInitRankConfig(comm, count, id, rank, nullptr);
}

const char* ncclGetLastError(ncclComm_t comm) {
  void* nvidias = is_gpu() ? library().nvidia.find(__func__) : nullptr;
  return nvidias ? reinterpret_cast<decltype(&ncclGetLastError)>(nvidias)(comm) : "";
}

const char* ncclGetErrorString(ncclResult_t result) {
  constexpr const char* kTexts[] = {"no error",
                                    "unhandled cuda error",
                                    "unhandled system error",
                                    "internal error",
                                    "invalid argument",
                                    "invalid usage",
                                    "remote process exited or there was a network error",
                                    "NCCL operation in progress"};
  return unsigned(result) < std::size(kTexts) ? kTexts[result] : "unknown result code";
}

}  // extern "C"
}  // namespace heddle::nccl
