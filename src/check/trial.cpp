#include "check/trial.h"

#include <thread>

#include "backend/cpu/engine/faults.h"

namespace heddle::check {
namespace {

using Chunk = Footprint::Chunk;

std::byte* bytes_of(const Object& object) { return cpu::AddressSpace::get().bytes_at(object.address); }

/// Whether two workers' accesses to a chunk conflict.
bool meet_in(const std::vector<const Trial::Touches*>& workers, uint64_t index) {
  static constexpr Chunk kNone{};
  auto touches_it = [&](const Trial::Touches* each) {
    return each->read.chunk(index) || each->written.chunk(index) || each->updated.chunk(index);
  };
  if (std::ranges::count_if(workers, touches_it) < 2) return false;
  Chunk read{}, written{}, updated{};
  uint64_t conflicts = 0;
  for (const Trial::Touches* worker : workers) {
    if (!touches_it(worker)) continue;
    auto own = [&](const Footprint& cells) -> const Chunk& {
      const Chunk* chunk = cells.chunk(index);
      return chunk ? *chunk : kNone;
    };
    const Chunk &reads = own(worker->read), &writes = own(worker->written), &updates = own(worker->updated);
    for (size_t i = 0; i < read.size(); ++i) {
      conflicts |= (written[i] & (reads[i] | writes[i] | updates[i])) | (read[i] & (writes[i] | updates[i])) |
                   (updated[i] & (reads[i] | writes[i]));
      read[i] |= reads[i];
      written[i] |= writes[i];
      updated[i] |= updates[i];
    }
  }
  return conflicts != 0;
}

}  // namespace

Trial::Share& Trial::join(const std::shared_ptr<Work>& work) {
  std::lock_guard lock(mutex_);
  return shares_.emplace_back(work);
}

Trial::Touches& Trial::admit(Share& share, Object& object, uint64_t access_bytes,
                             const std::function<void()>& prepare) {
  auto [entry, is_new] = share.touches.try_emplace(&object);
  if (!is_new) return entry->second;
  std::lock_guard lock(mutex_);
  if (savings_.contains(&object)) return entry->second;
  object.accesses.fit(0, access_bytes);
  savings_.try_emplace(&object, (object.bytes >> object.accesses.cell_shift()) / Footprint::kChunkBits + 1);
  prepare();
  return entry->second;
}

void Trial::save(Object& object, uint64_t first_cell, uint64_t cells) {
  std::unique_lock lock(mutex_);
  if (!object.backup) object.backup.reset(static_cast<std::byte*>(allocate_zeros(object.bytes)));
  std::vector<std::atomic<Saving>>& savings = savings_.at(&object);
  lock.unlock();
  uint64_t chunk_bytes = Footprint::kChunkBits << object.accesses.cell_shift();
  for (uint64_t index = first_cell / Footprint::kChunkBits; index * Footprint::kChunkBits < first_cell + cells;
       ++index) {
    if (Saving expected = Saving::NotYet; savings[index].compare_exchange_strong(expected, Saving::UnderWay)) {
      uint64_t offset = index * chunk_bytes;
      std::memcpy(&object.backup[offset], bytes_of(object) + offset, std::min(chunk_bytes, object.bytes - offset));
      savings[index] = Saving::Done;
    }
    while (savings[index] != Saving::Done) std::this_thread::yield();
  }
}

void Trial::fail() {
  has_failed_ = true;
  cpu::abandon_kernel({.fault = cpu::Fault::Deadlock});  // Any fault stops the grid, and nobody hears of this one.
}

void Trial::fail_for_stamps() {
  wants_stamps_ = true;
  fail();
}

void Trial::fail_to_fit(Object& object, uint64_t offset, uint64_t bytes) {
  if (!has_failed_.exchange(true)) {
    misfit_ = &object;
    misfit_bits_ = offset | bytes;
  }
  fail();
}

bool Trial::have_workers_met(Object& object) {
  constexpr size_t kChunksWorthSharing = 256;
  std::vector<const Touches*> workers;
  uint64_t first = UINT64_MAX, end = 0;
  for (Share& share : shares_) {
    auto entry = share.touches.find(&object);
    if (entry == share.touches.end()) continue;
    workers.push_back(&entry->second);
    for (const Footprint* cells : {&entry->second.written, &entry->second.updated}) {
      if (cells->end_chunk() > 0) first = std::min(first, cells->first_chunk());
      end = std::max(end, cells->end_chunk());
    }
  }
  if (workers.size() < 2 || end == 0) return false;
  std::atomic<bool> have_met = false;
  cpu::parallel_for(end - first, kChunksWorthSharing, [&](size_t from, size_t to) {
    for (uint64_t index = first + from; index < first + to; ++index)
      if (meet_in(workers, index)) have_met = true;
  });
  return have_met;
}

void Trial::for_each_written(const std::function<void(Object&, uint64_t, uint64_t)>& visit, bool only_unset) {
  for (Share& share : shares_) {
    for (auto& [object, touches] : share.touches) {
      if (only_unset && object->initialization.is_complete()) continue;
      unsigned shift = object->accesses.cell_shift();
      for (const Footprint* cells : {&touches.written, &touches.updated})
        cells->for_each_run([&](uint64_t first, uint64_t count) { visit(*object, first << shift, count << shift); });
    }
  }
}

bool Trial::conclude(bool has_run_to_end, Submission& submission, Stamp& clock) {
  for (const Share& share : shares_) clock = std::max(clock, share.clock);
  if (!has_run_to_end || has_failed_ ||
      std::ranges::any_of(savings_, [&](const auto& entry) { return have_workers_met(*entry.first); })) {
    auto restore = [](Object& object, uint64_t offset, uint64_t bytes) {
      std::memcpy(bytes_of(object) + offset, &object.backup[offset], bytes);
    };
    for_each_written(restore, false);
    if (misfit_) misfit_->accesses.fit(misfit_bits_, 0);
    return false;
  }
  for_each_written(
      [](Object& object, uint64_t offset, uint64_t bytes) { object.initialization.mark(offset, bytes, true); }, true);
  for (const Share& share : shares_)
    for (const auto& [object, use] : share.submission.uses)
      submission.footprint(*object, use->place, use->type).add(use->bytes);
  return true;
}

}  // namespace heddle::check
