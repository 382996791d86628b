#include "check/leaks.h"

#include <pthread.h>

#include <unordered_set>

#include "backend/cpu/engine/faults.h"
#include "check/host_heap.h"

namespace heddle::check {
namespace {

using Bytes = std::span<const std::byte>;

bool is_candidate(const Object& object) { return object.can_leak && !object.freed_at_tick; }

Bytes live_stack() {
  pthread_attr_t attributes;
  void* bottom = nullptr;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  const auto *frame = static_cast<const std::byte*>(__builtin_frame_address(0)),
             *start = static_cast<std::byte*>(bottom);
  return frame > start && frame < start + size ? Bytes(frame, start + size) : Bytes();
}

struct Amount {
  Place place;  ///< Of the first.
  uint64_t count = 0, bytes = 0;

  void add(const Amount& more) { *this = {count ? place : more.place, count + more.count, bytes + more.bytes}; }
  std::string text() const { return counted(bytes, "byte") + " in " + counted(count, "allocation"); }
};

/// Any aligned word that points into an allocation, or just past it, counts as a pointer.
class Search {
 public:
  Search(const ObjectTable& objects, size_t candidates) : objects_(objects), unreached_(candidates) {}

  void add(Bytes bytes) { pending_.push_back(bytes); }

  void reach(const Object& object) {
    if (object.freed_at_tick || !reached_.insert(object.address).second) return;
    unreached_ -= is_candidate(object);
    add({space_.bytes_at(object.address), object.bytes});
  }

  void run() {
    for (; !pending_.empty() && unreached_ > 0; pending_.pop_front()) {
      Bytes bytes = pending_.front();
      for (uint64_t offset = 0, word = 0; offset + sizeof word <= bytes.size(); offset += sizeof word) {
        std::memcpy(&word, &bytes[offset], sizeof word);
        follow(word);
      }
    }
  }

  bool has_reached(const Object& object) const { return reached_.contains(object.address); }

 private:
  void follow(uint64_t word) {
    constexpr uint64_t kLowestHeapAddress = 1 << 16, kHighestAddress = uint64_t{1} << 48;
    if (space_.is_device_pointer(word)) {
      if (const Object* object = objects_.nearest(word)) reach(*object);
    } else if (word >= kLowestHeapAddress && word < kHighestAddress) {
      std::optional<HostHeap::Block> block = HostHeap::get().holding(word);
      if (block && reached_.insert(block->address).second && HostHeap::get().is_still_allocated(*block))
        add({reinterpret_cast<const std::byte*>(block->address), block->bytes});
    }
  }

  const ObjectTable& objects_;
  const cpu::AddressSpace& space_ = cpu::AddressSpace::get();
  size_t unreached_;
  std::deque<Bytes> pending_;
  std::unordered_set<uint64_t> reached_;
};

}  // namespace

void find_leaks(Checker& checker, std::span<const abi::HostVariable> variables, Ending ending) {
  const auto& all = checker.objects.all();
  size_t candidates = std::ranges::count_if(all, [](const auto& entry) { return is_candidate(*entry.second); });
  if (candidates == 0 || !checker.reporter.is_on(Kind::Leak) || checker.has_explained_fault) return;

  Search search(checker.objects, candidates);
  for (auto [address, bytes] : variables)
    if (cpu::is_readable(reinterpret_cast<uintptr_t>(address)))
      search.add({static_cast<const std::byte*>(address), bytes});
  if (ending == Ending::StackIsLive) search.add(live_stack());
  for (const auto& [address, object] : all)
    if (object->is_variable) search.reach(*object);
  search.run();

  std::map<std::pair<std::string_view, uint32_t>, std::pair<Amount, Amount>> by_line;
  for (const auto& [address, object] : all) {
    if (!is_candidate(*object)) continue;
    auto& [lost, kept] = by_line[{object->allocated_at.file, object->allocated_at.line}];
    (search.has_reached(*object) ? kept : lost).add({object->allocated_at, 1, object->bytes});
  }
  Amount reachable;
  for (const auto& [line, amounts] : by_line) {
    const auto& [lost, kept] = amounts;
    reachable.add(kept);
    if (lost.count == 0 || (lost.count == 1 && ending != Ending::MainReturned)) {
      reachable.add(lost);
    } else {
      checker.reporter.report(
          {Kind::Leak,
           {"the program lost " + lost.text(), lost.place, "never freed, and no pointer to the memory is left"}});
    }
  }
  if (reachable.count == 0 || ending == Ending::StackIsLive) return;
  checker.reporter.report(
      {.kind = Kind::Leak,
       .what = {"the program ended with " + reachable.text() + " not freed, though not lost", reachable.place},
       .level = Level::Note});
}

}  // namespace heddle::check
