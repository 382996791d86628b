#include "libraries/common/entries.h"

#include <algorithm>
#include <atomic>

namespace heddle::libraries {
namespace {

using Kind = Word::Kind;

/// A process has one kind of device. Knowing it lets a program free its objects after a fault.
std::atomic<bool> has_seen_cpu;

int hand_over(const Library& library, const char* name, Role role, std::vector<Word> words, const Handle* handle) {
  std::shared_ptr<NvidiaHandle> nvidia = handle ? handle->nvidia : nullptr;
  if (nvidia) words[0].bits = Word(nvidia->handle).bits;
  auto call = [&] { return library.nvidia.call(name, library.statuses.not_supported, words); };
  if (role == Role::Host) return call();
  auto given = std::ranges::find(words, Kind::Stream, &Word::kind);
  auto issue = [&](void* stream) {
    if (given != words.end()) return given->bits = Word(stream).bits, call();
    std::lock_guard lock(nvidia->mutex);
    // Setting it again would make cuBLAS forget its workspace.
    bool is_new = std::exchange(nvidia->stream, stream) != stream;
    int status =
        is_new ? library.nvidia.call(library.set_stream, library.statuses.not_supported, {nvidia->handle, stream}) : 0;
    return status ? status : call();
  };
  return issue_on_gpu(given != words.end() ? given->as<cudaStream_t>() : handle->stream,
                      library.statuses.execution_failed, issue, nvidia);
}

const Library::Setting& setting_of(const Call& call) {
  std::string_view name = call.name() + call.library().prefix.size() + std::string_view("Set").size();
  return *std::ranges::find(call.library().settings, name.substr(0, name.find('_')), &Library::Setting::name);
}

}  // namespace

bool is_on_gpu(const Library& library) {
  bool is_gpu = false;
  if (__heddleEnterDevice(&is_gpu) != cudaSuccess || (is_gpu && !library.nvidia.is_present()))
    throw Refusal{library.statuses.not_initialized};
  has_seen_cpu = !is_gpu;
  return is_gpu;
}

int enter(const Library& library, const char* name, Role role, void (*routine)(Call&),
          std::initializer_list<Word> words) noexcept {
  bool has_handle = words.size() && words.begin()->kind == Kind::Handle;
  const Handle* handle = has_handle ? words.begin()->as<const Handle*>() : nullptr;
  if (has_handle && !handle && role != Role::Own) return library.statuses.not_initialized;
  try {
    if (role != Role::Own && !has_seen_cpu && is_on_gpu(library)) return hand_over(library, name, role, words, handle);
  } catch (const Refusal& refusal) {
    return refusal.status;
  }
  return Call(library, name, words).run(routine);
}

void create_handle(Call& call) {
  const Library& library = call.library();
  auto& out = call.object<Handle*>("handle");
  out = nullptr;
  auto handle = std::make_unique<Handle>();
  if (is_on_gpu(library)) {
    handle->nvidia.reset(new NvidiaHandle, [&library](NvidiaHandle* nvidia) {
      if (nvidia->handle) library.nvidia.call(library.destroy, 0, {nvidia->handle});
      delete nvidia;
    });
    if (int status = library.nvidia.call(call.name(), library.statuses.not_supported, {&handle->nvidia->handle}))
      throw Refusal{status};
  } else if (library.uses_openblas && !load_openblas(library.title)) {
    throw Refusal{library.statuses.not_initialized};
  }
  out = handle.release();
}

static Handle& existing_handle(const Call& call) {
  if (!call.words()[0].bits) throw Refusal{call.library().statuses.not_initialized};
  return call.handle();
}

void destroy_handle(Call& call) { delete &existing_handle(call); }
void set_stream(Call& call) { existing_handle(call).stream = call.next().as<cudaStream_t>(); }
void get_stream(Call& call) { call.give(existing_handle(call).stream); }

void set_setting(Call& call) {
  const Library::Setting& setting = setting_of(call);
  call.handle().settings[setting.name] = call.integer(std::string(setting.name).c_str(), setting.least, setting.most);
}

void get_setting(Call& call) {
  const Library::Setting& setting = setting_of(call);
  auto found = call.handle().settings.find(setting.name);
  call.give(found == call.handle().settings.end() ? setting.initial : found->second);
}

void get_property(Call& call) { call.give(call.library().version[call.integer("type", MAJOR_VERSION, PATCH_LEVEL)]); }

void workspace_size(Call& call) {
  auto is_size = [](const Word& word) {
    return word.kind == Kind::Pointer && !word.is_const && (word.type() == CUDA_R_32I || word.type() == CUDA_R_64I);
  };
  std::span<const Word> words = call.words();
  size_t last = words.size() - 1;
  while (!is_size(words[last])) --last;
  // cuSOLVER's 64-bit functions have a size for the device and one for the host.
  bool has_two = call.is_named("DnX") && is_size(words[last - 1]);
  call.skip(last - has_two - 1);
  if (has_two) call.give(kTokenWorkspaceSize);
  call.give(kTokenWorkspaceSize);
}

void ignored(Call&) {}

void unsupported(Call& call) { call.unsupported("Heddle does not have it on this kind of device"); }

}  // namespace heddle::libraries
