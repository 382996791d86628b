#include "backend/cpu/sharing.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <chrono>
#include <thread>

#include "abi/library_work.h"
#include "os/memory.h"
#include "os/process.h"

namespace heddle::cpu {
namespace {

constexpr uint64_t kFormat = 0x01'63'70'69'6c'64'64'68;  ///< "hddlipc", version 1.

struct Ticket {
  uint64_t format;
  int32_t process, file;
  uint64_t inode, offset, bytes;
  uint64_t unused[3];
};

backend::HostCall as_command(std::function<void()> body) {
  auto work = std::make_shared<abi::LibraryWork>();
  work->run_on_cpu = [body = std::move(body)](abi::CpuWorkplace&) {
    body();
    return Status();
  };
  return {.work = work};
}

}  // namespace

backend::SharingHandle make_handle(const SharedPlace& place) {
  struct stat status = {};
  fstat(place.file, &status);
  return std::bit_cast<backend::SharingHandle>(
      Ticket{kFormat, getpid(), place.file, status.st_ino, place.offset, place.bytes});
}

Result<SharedPlace> open_handle(const backend::SharingHandle& handle) {
  auto ticket = std::bit_cast<Ticket>(handle);
  if (ticket.format != kFormat)
    return refuse(cudaErrorInvalidValue, "an IPC handle was not made by Heddle on a CPU, or was damaged on its way");
  if (ticket.process == getpid())
    return refuse(cudaErrorDeviceUninitialized, "an IPC handle cannot be opened by the process that made it");
  std::string path = os::descriptor_path(ticket.file, ticket.process);
  // The number may name another file by now.
  auto is_the_one = [&](const struct stat& status) {
    return S_ISREG(status.st_mode) && status.st_ino == ticket.inode && ticket.bytes <= uint64_t(status.st_size) &&
           ticket.offset <= status.st_size - ticket.bytes;
  };
  struct stat status = {};
  int file = stat(path.c_str(), &status) == 0 && is_the_one(status) ? open(path.c_str(), O_RDWR | O_CLOEXEC) : -1;
  if (file >= 0 && fstat(file, &status) == 0 && is_the_one(status))
    return SharedPlace{ticket.offset, ticket.bytes, uint64_t(status.st_size), file};
  if (file >= 0) close(file);
  return refuse(cudaErrorInvalidResourceHandle,
                "an IPC handle names something that is gone, or that belongs to another user or container");
}

Result<std::shared_ptr<SharedEvent>> SharedEvent::create() {
  Result<int> file = os::create_memory_file(sizeof(Counts));
  return file.ok() ? map(*file) : refuse(cudaErrorOperatingSystem, "an interprocess event " + file.status().message());
}

Result<std::shared_ptr<SharedEvent>> SharedEvent::open(const backend::SharingHandle& handle) {
  HEDDLE_ASSIGN(SharedPlace place, open_handle(handle));
  if (place.file_bytes == sizeof(Counts)) return map(place.file);
  close(place.file);
  return refuse(cudaErrorInvalidValue, "an IPC handle of memory was given for one of an event");
}

Result<std::shared_ptr<SharedEvent>> SharedEvent::map(int file) {
  void* counts = mmap(nullptr, sizeof(Counts), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (counts != MAP_FAILED) return std::shared_ptr<SharedEvent>(new SharedEvent(file, static_cast<Counts*>(counts)));
  close(file);
  return fail(cudaErrorMemoryAllocation);
}

SharedEvent::~SharedEvent() {
  munmap(counts_, sizeof(Counts));
  close(file_);
}

backend::SharingHandle SharedEvent::handle() const { return make_handle({.bytes = sizeof(Counts), .file = file_}); }

void SharedEvent::await(uint64_t count) const {
  while (counts_->completed < count) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

backend::HostCall SharedEvent::record() {
  return as_command([self = shared_from_this(), count = ++counts_->recorded] {
    std::atomic<uint64_t>& completed = self->counts_->completed;
    for (uint64_t seen = completed; seen < count;)
      if (completed.compare_exchange_weak(seen, count)) break;
  });
}

backend::HostCall SharedEvent::wait() {
  return as_command([self = shared_from_this(), count = counts_->recorded.load()] { self->await(count); });
}

}  // namespace heddle::cpu
