#include "libraries/nccl/meeting.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "libraries/common/call.h"

namespace heddle::nccl {

using libraries::Refusal;

struct alignas(64) Meeting::Seat {
  std::atomic<int> is_taken, has_given_up, rounds;
  int process, device, ranks;
  Vote votes[2];  // No rank gets two rounds ahead of another.
};

struct Meeting::Ring {
  /// The rings of 16 ranks then fit in the 64 MB that Docker gives /dev/shm.
  static constexpr size_t kBytes = 64 << 10;

  alignas(64) std::atomic<size_t> written;
  alignas(64) std::atomic<size_t> read;
  char bytes[kBytes];
};

namespace {

/// A rank holds a lock on its byte of the file, which the system drops however its process ends.
flock lock_of(int rank) { return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = rank, .l_len = 1}; }

}  // namespace

Meeting::Meeting(std::string given_name, int ranks, int rank, int device)
    : name(std::move(given_name)), ranks(ranks), rank(rank), device(device) {
  file_ = shm_open(name.c_str(), O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
  int error = file_ < 0 ? errno : posix_fallocate(file_, 0, off_t(bytes()));
  void* memory = error ? MAP_FAILED : mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
  if (memory == MAP_FAILED) {
    std::string reason = std::strerror(error ? error : errno);
    shm_unlink(name.c_str());
    leave();
    throw Refusal{ncclSystemError, "it needs " + std::to_string((bytes() >> 20) + 1) + " MB in /dev/shm: " + reason};
  }
  memory_ = static_cast<char*>(memory);
  if (flock lock = lock_of(rank); fcntl(file_, F_OFD_SETLK, &lock) != 0) {
    leave();
    throw Refusal{ncclInvalidUsage, "rank " + std::to_string(rank) + " of this communicator is already taken"};
  }
  seat(rank).process = getpid(), seat(rank).device = device, seat(rank).ranks = ranks;
  seat(rank).is_taken = true;
}

Meeting::~Meeting() {
  shm_unlink(name.c_str());
  leave();
}

void Meeting::leave() {
  if (memory_) munmap(memory_, bytes());
  if (file_ >= 0) close(file_);
}

size_t Meeting::bytes() const { return ranks * (sizeof(Seat) + 2 * sizeof(Ring) * ranks); }
Meeting::Seat& Meeting::seat(int of) const { return reinterpret_cast<Seat*>(memory_)[of]; }

Meeting::Ring& Meeting::ring(int from, int to, Traffic traffic) const {
  return reinterpret_cast<Ring*>(memory_ + ranks * sizeof(Seat))[(from * ranks + to) * 2 + int(traffic)];
}

bool Meeting::have_all_joined() {
  for (int other = 0; other < ranks; ++other) {
    if (!seat(other).is_taken) return false;
    if (seat(other).ranks != ranks) throw Refusal{ncclInvalidUsage, "the ranks disagree on how many they are"};
  }
  shm_unlink(name.c_str());
  for (int other = 0; other < ranks; ++other)
    if (other != rank && seat(other).process == seat(rank).process && seat(other).device == device)
      throw Refusal{ncclInvalidUsage, "two ranks are on device " + std::to_string(device) +
                                          "; give each its own, with HEDDLE_CPU_DEVICES and cudaSetDevice"};
  return true;
}

bool Meeting::has_lost(int peer) const {
  for (int other = 0; other < ranks; ++other)
    if (seat(other).has_given_up) return true;
  flock lock = lock_of(peer);
  return peer != rank && fcntl(file_, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

void Meeting::give_up() { seat(rank).has_given_up = true; }

size_t Meeting::send(int peer, Traffic traffic, std::span<const char> bytes) {
  Ring& to = ring(rank, peer, traffic);
  size_t place = to.written % Ring::kBytes;
  size_t count = std::min({bytes.size(), Ring::kBytes - (to.written - to.read), Ring::kBytes - place});
  std::copy_n(bytes.data(), count, to.bytes + place);
  to.written += count;
  return count;
}

size_t Meeting::receive(int peer, Traffic traffic, std::span<char> bytes) {
  Ring& from = ring(peer, rank, traffic);
  size_t place = from.read % Ring::kBytes;
  size_t count = std::min({bytes.size(), from.written - from.read, Ring::kBytes - place});
  std::copy_n(from.bytes + place, count, bytes.data());
  from.read += count;
  return count;
}

int Meeting::vote(Vote vote) {
  seat(rank).votes[seat(rank).rounds % 2] = vote;
  return seat(rank).rounds++;
}

std::optional<std::vector<Meeting::Vote>> Meeting::votes(int round) const {
  std::vector<Vote> all;
  for (int other = 0; other < ranks; ++other) {
    if (seat(other).rounds <= round) return std::nullopt;
    all.push_back(seat(other).votes[round % 2]);
  }
  return all;
}

void wait_for(const std::function<Progress(bool)>& step) {
  // A peer that is moving data answers within a few yields; one that is still computing should have the core.
  constexpr int kYields = 100;
  for (int idle = 0;;) {
    Progress progress = step(idle == kYields);
    if (progress == Progress::Done) return;
    idle = progress == Progress::Some ? 0 : std::min(idle + 1, kYields);
    idle == kYields ? std::this_thread::sleep_for(std::chrono::microseconds(100)) : std::this_thread::yield();
  }
}

}  // namespace heddle::nccl
