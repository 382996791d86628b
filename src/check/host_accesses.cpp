#include "check/host_accesses.h"

#include "check/command_checker.h"
#include "check/host_calls.h"

namespace heddle::check {
namespace {

void report(Checker& checker, Kind kind, const Place& place, const Object& object, uint64_t address, uint64_t bytes,
            const std::string& verb) {
  Finding finding{kind, {"the host " + verb, place, object.position(address - object.address, bytes)}};
  if (kind == Kind::WrongSpace) {
    finding.what.message += " through a device pointer";
    finding.what.label += " of " + object.noun() + ", which only kernels can touch";
    finding.help = "copy the data with `cudaMemcpy`, or allocate it with `cudaMallocManaged`";
  } else if (kind == Kind::UseAfterFree) {
    finding.what.message += " " + object.noun() + " after it was freed";
    finding.notes.push_back({"it was freed here", object.freed_at});
  } else {
    finding.what.message += " outside " + object.noun();
  }
  finding.notes.push_back(object.description(bytes));
  checker.reporter.report(finding);
}

/// A faulty loop comes here for each element, and only its first finding is shown.
Place place_once(const abi::HostSite* site) {
  static const abi::HostSite* latest = nullptr;
  static Place place;
  if (std::exchange(latest, site) != site || !place) place = place_of(site);
  return place;
}

}  // namespace

void check_host_access(Checker& checker, const abi::HostSite* site, uint64_t address, uint64_t bytes, uint32_t flags) {
  // While nothing is in flight, a loop over sound memory takes no lock.
  static thread_local std::shared_ptr<Object>* latest = new std::shared_ptr<Object>;
  auto is_inside = [&](const Object& object) {
    return object.holds(address) && bytes <= object.address + object.bytes - address;
  };
  if (bytes == 0 ||
      (*latest && is_inside(**latest) && !(*latest)->freed_at_tick && !checker.streams.has_unknown_work()))
    return;

  std::lock_guard turn(checker.turn);
  Object* object = checker.objects.nearest(address);
  if (!object) return;
  bool writes = flags & abi::kSiteWrites;
  if (!object->is_host_visible() || object->freed_at_tick || !is_inside(*object)) {
    Kind kind = !object->is_host_visible() ? Kind::WrongSpace
                : object->freed_at_tick    ? Kind::UseAfterFree
                                           : Kind::OutOfBounds;
    return report(checker, kind, place_once(site), *object, address, bytes, writes ? "wrote" : "read");
  }
  if (latest->get() != object) *latest = object->shared_from_this();
  if (!checker.streams.has_unknown_work()) return;
  if (flags & abi::kSiteAtomic) return checker.streams.note_host_signal();
  Place place{site ? SourcePlace{site->file, site->line, site->column} : SourcePlace()};
  Submission& submission = running_callback() ? *running_callback() : checker.streams.host_accesses();
  submission.footprint(*object, place, writes ? FootprintKind::Write : FootprintKind::Read)
      .add(address - object->address, bytes);
}

void check_host_value(Checker& checker, const abi::HostSite* site, uint64_t address, uint64_t bytes) {
  bool may_be_managed = is_in_cuda_range(address);
  if (!may_be_managed && !checker.unset_on_host.may_have_any()) return;
  // A byte or two would match by chance, so all of their word must.
  uint64_t word = address & ~uint64_t{3};
  if (bytes < 4 && *reinterpret_cast<const uint32_t*>(word) != abi::kUnsetWord) return;
  std::lock_guard turn(checker.turn);
  Finding finding{Kind::Uninitialized, {"the host used a value that was never set"}};
  const Object* object = may_be_managed ? checker.objects.holding(address) : nullptr;
  if (const auto* piece = checker.unset_on_host.holding(address, bytes)) {
    const auto& [start, arrival] = *piece;
    object = arrival.source.get();
    finding.what.label = "nothing had written " +
                         object->position(int64_t(arrival.source_offset + address - start), bytes) + " of " +
                         object->noun();
    finding.notes = {{"this copy brought it from there", arrival.copied_at}};
  } else if (object && object->storage == Object::Storage::Managed && !object->freed_at_tick &&
             !checker.streams.has_unknown_work() && object->holds(address + bytes - 1) &&
             object->initialization.count_set(address - object->address, bytes) == 0 &&
             object->holds_unset_words(address - object->address, bytes)) {
    finding.what.label =
        "nothing had written " + object->position(int64_t(address - object->address), bytes) + " of " + object->noun();
  } else {
    return;
  }
  // After a fault, the kernel's results are missing for a reason that has been given.
  if (checker.has_explained_fault) return;
  finding.what.place = place_once(site);
  finding.notes.push_back(object->description(bytes));
  checker.reporter.report(finding);
}

void explain_host_fault(Checker& checker, uint64_t address) {
  std::lock_guard turn(checker.turn);
  // If the access is in checked code, this finding is on the line of an earlier one, and so is dropped.
  const Object* object = checker.objects.nearest(address);
  if (object && (current_site() || checker.reporter.errors() == 0 || !lines_of(current_place()).empty()))
    report(checker, Kind::WrongSpace, current_place(), *object, address, 0, "went");
}

}  // namespace heddle::check
