#include "check/objects.h"

#include "abi/check_abi.h"
#include "os/memory.h"

namespace heddle::check {

void Object::drop_records() {
  initialization.mark_all(true);
  accesses.forget();
  backup.reset();
  recent_uses.clear();
}

bool Object::holds_unset_words(uint64_t offset, uint64_t count) const {
  const auto* words = reinterpret_cast<const uint32_t*>(cpu::AddressSpace::get().bytes_at(address));
  return std::all_of(words + offset / 4, words + (offset + count + 3) / 4,
                     [](uint32_t word) { return word == abi::kUnsetWord; });
}

void Object::find_host_writes() {
  initialization.for_each_unset(0, bytes, [&](uint64_t offset, uint64_t count) {
    for (uint64_t end = offset + count, next = 0; offset < end; offset = next) {
      next = std::min(end, offset / 4 * 4 + 4);
      if (!holds_unset_words(offset, 1)) initialization.mark(offset, next - offset, true);
    }
  });
}

std::string Object::noun() const {
  if (storage == Storage::DynamicShared) return "dynamic shared memory";
  if (!name.empty()) return (is_shared() ? "the shared variable `" : "the variable `") + name + "`";
  switch (storage) {
    case Storage::Managed: return "a managed allocation";
    case Storage::Pinned: return "a pinned allocation";
    case Storage::Registered: return "registered host memory";
    case Storage::Heap: return "a block from device `malloc`";
    default: return "an allocation";
  }
}

Note Object::description(uint64_t element_bytes) const {
  std::string text = noun();
  if (text.starts_with("a")) text.replace(0, text.find(' '), "the");
  text += " holds " + counted(bytes, "byte");
  if (element_bytes > 1 && bytes % element_bytes == 0)
    text += " (" + counted(bytes / element_bytes, "element") + " of " + counted(element_bytes, "byte") + ")";
  return {text, allocated_at};
}

std::string Object::position(int64_t offset, uint64_t element_bytes) const {
  auto size = int64_t(element_bytes);
  bool has_elements = size > 0 && offset % size == 0 && bytes % element_bytes == 0;
  return has_elements ? "element " + std::to_string(offset / size) : "byte " + std::to_string(offset);
}

Object& ObjectTable::add(Object::Storage storage, uint64_t address, uint64_t bytes, bool is_set) {
  auto first = objects_.lower_bound(address);
  if (first != objects_.begin() && std::prev(first)->second->holds(address)) --first;
  objects_.erase(first, objects_.lower_bound(address + std::max<uint64_t>(bytes, 1)));
  ++generation;
  return *(objects_[address] = std::make_shared<Object>(storage, address, bytes, is_set));
}

Object* ObjectTable::holding(uint64_t address) const {
  Object* object = nearest(address);
  return object && object->holds(address) ? object : nullptr;
}

Object* ObjectTable::nearest(uint64_t address) const {
  auto next = objects_.upper_bound(address);
  Object* before = next == objects_.begin() ? nullptr : std::prev(next)->second.get();
  if (before && before->holds(address)) return before;
  uint64_t past = before ? address - before->address - before->bytes : UINT64_MAX;
  uint64_t ahead = next == objects_.end() ? UINT64_MAX : next->first - address;
  if (std::min(past, ahead) > kGuardBytes / 2) return nullptr;
  return past <= ahead ? before : next->second.get();
}

void Quarantine::add(uint64_t address, size_t bytes, cpu::Visibility visibility) {
  constexpr size_t kMostBytes = size_t{8} << 30, kMostRanges = 16384;
  cpu::AddressSpace& space = cpu::AddressSpace::get();
  uint64_t page = os::page_bytes(), first = (address + page - 1) / page * page, end = (address + bytes) / page * page;
  if (first < end) os::discard_pages(space.bytes_at(first), end - first, visibility == cpu::Visibility::Both);

  std::lock_guard lock(mutex_);
  ranges_.push_back({address, bytes, visibility});
  bytes_ += bytes;
  for (; bytes_ > std::min(kMostBytes, space.capacity() / 2) || ranges_.size() > kMostRanges; ranges_.pop_front()) {
    space.release(ranges_.front().address, ranges_.front().bytes, ranges_.front().visibility);
    bytes_ -= ranges_.front().bytes;
  }
}

}  // namespace heddle::check
