// Takes a file of exported names. Prints each thing that is wrong, and writes each call to stderr before it is made.
#include "sweep.h"

#include <dlfcn.h>
#include <poll.h>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <map>
#include <set>

bool is_driver;

namespace {

std::set<std::string> exported, swept;
int failures = 0;

const std::multimap<std::string, std::string> kAliases = {
#define HEDDLE_ALIAS(symbol, function, count) {QUOTE(function), symbol},
#define HEDDLE_OLDER(...)
#define HEDDLE_ABSENT(...)
#include "runtime/driver_api/older_forms.def"
};

void complain(const std::string& text) {
  std::printf("%s\n", text.c_str());
  std::fflush(stdout);
  ++failures;
}

void* find(const std::string& symbol) {
  void* address = dlsym(RTLD_DEFAULT, symbol.c_str());
  need(!address, symbol.c_str());
  swept.insert(symbol);
  return address;
}

/// A copy or a fill of no bytes, or an empty list, needs no pointers.
bool may_do_nothing(const std::string& symbol) {
  for (const char* start : {"cuMemcpy", "cudaMemcpy", "cuMemset", "cudaMemset", "cudaSetValidDevices"})
    if (symbol.rfind(start, 0) == 0) return true;
  return false;
}

/// Undoes what a call may have changed that later ones depend on.
void tidy() {
  for (CUcontext popped; cuCtxPopCurrent(&popped) == CUDA_SUCCESS;) {
  }
  if (!context) return;
  NEED(cuCtxSetCurrent(context));
  for (CUstream each : {stream, CU_STREAM_PER_THREAD}) cuStreamEndCapture(each, reinterpret_cast<CUgraph*>(out));
  NEED(cuCtxSynchronize());
  cuCtxDisablePeerAccess(peer_context);
  cuMemHostUnregister(page);
  std::memset(out, 0, sizeof out);
}

/// A refusal reads no argument, so the most that a function has will do.
void refused(const char* symbol) {
  using Any = int(size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                  size_t, size_t, size_t, size_t);
  std::fprintf(stderr, "refused %s\n", symbol);
  cudaGetLastError();
  int result = reinterpret_cast<Any*>(find(symbol))(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  bool is_kept = cudaGetLastError() == cudaErrorNotSupported;
  if (result != CUDA_ERROR_NOT_SUPPORTED || is_kept != (symbol[2] == 'd'))
    complain(std::string(symbol) + " was not refused");
}

void sweep_refusals() {
#define __HEDDLE_ALL_ROWS
#define __HEDDLE_REFUSED(name, ...) refused(QUOTE(name));
#define __HEDDLE_GPU_ONLY(name, ...) refused(QUOTE(name));
#include <heddle/refused.def>
#define HEDDLE_ALIAS(...)
#define HEDDLE_OLDER(...)
#define HEDDLE_ABSENT(symbol, reason) refused(symbol);
#include "runtime/driver_api/older_forms.def"
}

/// The functions whose result is not the code of their own outcome.
void sweep_values() {
#define VALUE(function, ...) reinterpret_cast<decltype(&function)>(find(#function))(__VA_ARGS__)
  cudaMalloc(nullptr, 1);
  NEED(VALUE(cudaPeekAtLastError) != cudaErrorInvalidValue);
  NEED(VALUE(cudaGetLastError) != cudaErrorInvalidValue || cudaGetLastError() != cudaSuccess);
  NEED(std::strcmp(VALUE(cudaGetErrorName, cudaSuccess), "cudaSuccess"));
  NEED(std::strcmp(VALUE(cudaGetErrorString, cudaSuccess), "no error"));
  NEED(VALUE(cudaCreateChannelDesc, 8, 0, 0, 0, cudaChannelFormatKindSigned).x != 8);
}

/// Holds memory and an event until the reader has gone.
int share() {
  Shared shared{MADE(cudaIpcMemHandle_t, cudaIpcGetMemHandle, MADE(void*, cudaMalloc, kBytes)),
                MADE(cudaIpcEventHandle_t, cudaIpcGetEventHandle,
                     MADE(cudaEvent_t, cudaEventCreateWithFlags, cudaEventInterprocess | cudaEventDisableTiming))};
  std::fwrite(&shared, sizeof shared, 1, stdout);
  std::fflush(stdout);
  pollfd output{1};
  return poll(&output, 1, -1) != 1;
}

}  // namespace

void need(int result, const char* what) {
  if (result == 0) return;
  std::printf("%s gave %d\n", what, result);
  std::exit(1);
}

Trials::Trials(const char* symbol, int expected) : symbols_{symbol}, expected_(expected) {
  is_driver = symbol[2] != 'd';
  for (const char* suffix : {"_ptds", "_ptsz"})
    if (exported.count(symbols_[0] + suffix)) symbols_.push_back(symbols_[0] + suffix);
  for (auto [alias, end] = kAliases.equal_range(symbol); alias != end; ++alias) symbols_.push_back(alias->second);
}

bool Trials::next() {
  if (++trial_ > int(pointers_.size()) + 1) trial_ = 0, ++symbol_;
  return symbol_ < symbols_.size();
}

void* Trials::prepare(std::vector<Argument>& arguments, size_t parameters) {
  description_ = symbols_[symbol_];
  need(arguments.size() != parameters, ("the count of arguments of " + description_).c_str());
  wanted_ = trial_ == 0 ? Expected : Anything;
  pointers_.clear();
  for (size_t index = 0; index < arguments.size(); ++index)
    if (arguments[index].is_pointer) pointers_.push_back(index);
  if (trial_ > int(pointers_.size())) {
    description_ += " with all zeros";
    for (Argument& argument : arguments) {
      if (argument.is_pointer && !argument.may_be_null && !may_do_nothing(description_)) wanted_ = Failure;
      argument = 0;
    }
  } else if (trial_ > 0) {
    Argument& argument = arguments[pointers_[trial_ - 1]];
    description_ += " with argument " + std::to_string(pointers_[trial_ - 1] + 1) + " null";
    if (!argument.may_be_null) wanted_ = Failure;
    argument = 0;
  }
  std::fprintf(stderr, "%s\n", description_.c_str());
  return find(symbols_[symbol_]);
}

void Trials::judge(int result) {
  if ((wanted_ == Expected && result != expected_) || (wanted_ == Failure && result == 0))
    complain(description_ + " gave " + std::to_string(result));
  tidy();
}

int main(int count, char** words) {
  if (count == 1) return share();
  std::ifstream names(words[1]);
  exported.insert(std::istream_iterator<std::string>(names), {});
  Shared shared;
  FILE* other_process = popen(("'" + std::string(words[0]) + "'").c_str(), "r");
  NEED(std::fread(&shared, sizeof shared, 1, other_process) != 1);

  NEED(cuInit(0));
  peer_context = MADE(CUcontext, cuDevicePrimaryCtxRetain, 1);
  NEED(cuCtxSetCurrent(context = MADE(CUcontext, cuDevicePrimaryCtxRetain, 0)));
  memory = MADE(void*, cudaMalloc, kBytes);
  other_memory = MADE(void*, cudaMalloc, kBytes);
  pinned = MADE(void*, cudaMallocHost, kBytes);
  managed = MADE(void*, cudaMallocManaged, kBytes);
  stream = MADE(CUstream, cudaStreamCreate);
  NEED(cudaEventRecord(event = MADE(CUevent, cudaEventCreate)));
  module = MADE(CUmodule, cuModuleLoadData, kPtx);
  function = MADE(CUfunction, cuModuleGetFunction, module, "kernel");

  sweep_memory(shared);
  for (auto topic : {sweep_values, sweep_refusals, sweep_devices, sweep_streams, sweep_code, sweep_transfers,
                     sweep_textures, sweep_graphs, sweep_resets})
    topic();
  NEED(pclose(other_process));
  for (const std::string& name : exported)
    if (!swept.count(name)) complain(name + " is not swept");
  std::printf("%zu of %zu functions swept\n", swept.size(), exported.size());
  return failures || swept != exported;
}
