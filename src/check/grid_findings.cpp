#include "check/grid_findings.h"

namespace heddle::check {
namespace {

using abi::CheckEvent;
using std::to_string;

std::string coordinates(uint64_t index, const uint32_t* shape) {
  return "(" + to_string(index % shape[0]) + "," + to_string(index / shape[0] % shape[1]) + "," +
         to_string(index / shape[0] / shape[1]) + ")";
}

/// The same for a shared variable in every block.
uint64_t object_key(const Object& object) {
  return object.is_shared() ? std::hash<std::string>{}(object.name) + object.bytes : object.address;
}

}  // namespace

GridFindings::Entry& GridFindings::count(Kind kind, uint64_t key, ThreadId by) {
  if (trial_) trial_->fail();
  auto [known, is_new] = index_.try_emplace({kind, key}, entries_.size());
  Entry& entry = is_new ? entries_.emplace_back() : entries_[known->second];
  if (std::exchange(entry.counted_block, by.block) != by.block) entry.counted.reset();
  entry.threads += !entry.counted[by.thread];
  entry.counted[by.thread] = true;
  return entry;
}

std::string GridFindings::verb(const CheckSite& site) {
  if (site.event == CheckEvent::Update) return "atomically updated";
  return std::string(site.has(abi::kSiteAsynchronous) ? "asynchronously " : "") +
         (site.has(abi::kSiteWrites) ? "wrote" : "read");
}

std::string GridFindings::name_of(ThreadId id) const {
  return "thread " + coordinates(id.thread, launch_.block) + " of block " + coordinates(id.block, launch_.grid);
}

Finding GridFindings::finding_at(const CheckSite& site, const std::string& message, const std::string& label) const {
  return {.what = {"kernel " + quoted_name(kernel_) + " " + message, place_of(site), label}};
}

void GridFindings::out_of_bounds(const FaultyAccess& access, const Object& object) {
  const CheckSite& site = access.site;
  auto offset = int64_t(access.address - object.address);
  Entry& entry = note(Kind::OutOfBounds, object_key(object), access.by, [&] {
    std::string position = object.position(offset, site.bytes), label = name_of(access.by) + " " + verb(site) + " ";
    bool has_elements = position.starts_with("element");
    label += has_elements ? position : counted(site.bytes, "byte") + " at " + position;
    if (offset >= 0 && object.bytes > 0)
      label += "; the last is " + to_string(object.bytes / (has_elements ? site.bytes : 1) - 1);
    Finding finding = finding_at(
        site, verb(site) + (offset < 0 ? " before the start of " : " past the end of ") + object.noun(), label);
    finding.notes = {object.description(site.bytes)};
    if (object.storage == Object::Storage::DynamicShared) finding.notes[0].place = launched_at_;
    return finding;
  });
  Entry::Overrun& overrun = entry.overrun;
  overrun.object_bytes = object.bytes;
  overrun.element_bytes = site.bytes;
  overrun.is_dynamic_shared = object.storage == Object::Storage::DynamicShared;
  overrun.farthest = std::max(overrun.farthest, offset);
  overrun.follows_thread_index &=
      uint64_t(offset) == (access.by.block * block_threads() + access.by.thread) * site.bytes;
}

void GridFindings::range_out_of_bounds(const FaultyAccess& access, uint64_t bytes, const Object& object) {
  note(Kind::OutOfBounds, object_key(object), access.by, [&] {
    auto offset = int64_t(access.address - object.address);
    Finding finding = finding_at(
        access.site, verb(access.site) + (offset < 0 ? " before the start of " : " past the end of ") + object.noun(),
        name_of(access.by) + " " + verb(access.site) + " " + counted(bytes, "byte") + " from byte " +
            to_string(offset) + " on");
    finding.notes = {object.description()};
    return finding;
  });
}

void GridFindings::local_fault(const FaultyAccess& access, uint64_t array_bytes) {
  const CheckSite& site = access.site;
  auto offset = int64_t(access.address);
  bool is_inside = site.bytes <= array_bytes && access.address <= array_bytes - site.bytes;
  note(is_inside ? Kind::Misaligned : Kind::OutOfBounds, line_key(site), access.by, [&] {
    Object array(Object::Storage::Device, 0, array_bytes, true);
    const char* where = is_inside ? " a misaligned part of" : offset < 0 ? " before the start of" : " past the end of";
    Finding finding = finding_at(site, verb(site) + where + " a local array",
                                 name_of(access.by) + " " + verb(site) + " " + array.position(offset, site.bytes));
    std::string size = array.description(site.bytes).message;
    finding.notes = {{"the array" + size.substr(size.find(" holds"))}};
    return finding;
  });
}

void GridFindings::index_fault(const FaultyAccess& access, uint64_t elements) {
  note(Kind::OutOfBounds, line_key(access.site), access.by, [&] {
    auto index = int64_t(access.address);
    Finding finding = finding_at(
        access.site,
        std::string("indexed ") + (index < 0 ? "before the start" : "past the end") + " of a row or a member",
        name_of(access.by) + " used index " + to_string(index) + "; the last is " + to_string(elements - 1));
    finding.help = "to walk over all rows at once, start from a pointer: `(&tile[0][0])[i]`";
    return finding;
  });
}

void GridFindings::dangling(const FaultyAccess& access) {
  note(Kind::UseAfterFree, line_key(access.site), access.by, [&] {
    Finding finding = finding_at(access.site, verb(access.site) + " a local variable after its scope had ended",
                                 name_of(access.by) + " " + verb(access.site) + " it");
    finding.help = "a function must not return the address of its own variable; let its caller pass the storage";
    return finding;
  });
}

void GridFindings::wild_pointer(const FaultyAccess& access, bool is_in_shared_memory) {
  constexpr uint64_t kNearNull = 1 << 20;
  note(Kind::OutOfBounds, line_key(access.site), access.by, [&] {
    std::string label = name_of(access.by) + " " + verb(access.site);
    if (is_in_shared_memory)
      return finding_at(access.site, verb(access.site) + " shared memory outside every variable", label + " there");
    return finding_at(
        access.site,
        verb(access.site) + (access.address < kNearNull ? " through a null pointer" : " outside every allocation"),
        label + " address " + hexadecimal(access.address));
  });
}

void GridFindings::host_pointer(const FaultyAccess& access) {
  note(Kind::WrongSpace, line_key(access.site), access.by, [&] {
    Finding finding = finding_at(access.site, verb(access.site) + " through a host pointer",
                                 name_of(access.by) + " " + verb(access.site) + " the host's own memory");
    if (access.site.place && launched_at_) finding.notes = {{"the kernel is launched here", launched_at_}};
    finding.help = "copy the data to memory from `cudaMalloc` and use that pointer, inside structs too";
    return finding;
  });
}

void GridFindings::use_after_free(const FaultyAccess& access, const Object& object) {
  note(Kind::UseAfterFree, object.address, access.by, [&] {
    const CheckSite& site = access.site;
    Finding finding = finding_at(
        site, verb(site) + " " + object.noun() + " after it was freed",
        name_of(access.by) + " " + verb(site) + " " + object.position(access.address - object.address, site.bytes));
    if (object.freed_at) finding.notes.push_back({"it was freed here", object.freed_at});
    finding.notes.push_back(object.description(site.bytes));
    return finding;
  });
}

void GridFindings::misaligned(const FaultyAccess& access, const Object& object) {
  note(Kind::Misaligned, object_key(object), access.by, [&] {
    const CheckSite& site = access.site;
    Finding finding =
        finding_at(site, verb(site) + " a misaligned part of " + object.noun(),
                   name_of(access.by) + " " + verb(site) + " at byte " + to_string(access.address - object.address) +
                       "; this type needs an address that is a multiple of " + to_string(site.alignment));
    finding.notes = {object.description()};
    return finding;
  });
}

void GridFindings::undefined_value(const CheckSite& source, const CheckSite& use, ThreadId by, const Object* object) {
  if (source.event == CheckEvent::Declare) {
    // One line may declare several.
    note(Kind::Uninitialized, reinterpret_cast<uintptr_t>(&source), by, [&] {
      Finding finding =
          finding_at(use, "used a local variable that was never set",
                     name_of(by) + (use.has(abi::kSiteWrites) ? " stored a result that depends on it" : " used it"));
      finding.notes = {{"it is declared here, with no value", source.place}};
      return finding;
    });
    return;
  }
  bool is_shuffle = source.event == CheckEvent::Collective;
  note(is_shuffle ? Kind::Barrier : Kind::Uninitialized, line_key(source), by, [&] {
    Finding finding = is_shuffle ? finding_at(source, "used a value shuffled from a lane that took no part",
                                              "that lane had exited, was elsewhere or is not in the mask")
                                 : finding_at(source, "used a value that was never set",
                                              std::string("nothing had written ") +
                                                  (source.has(abi::kSiteNeedsAll) ? "all of " : "") + "this part of " +
                                                  (object ? object->noun() : "memory"));
    std::string how =
        use.has(abi::kSiteWrites) && &use != &source ? " stored a result that depends on it" : " used the value";
    finding.notes = {{name_of(by) + how, use.place.is_on_line_of(source.place) ? Place() : use.place}};
    if (object && !is_shuffle) finding.notes.push_back(object->description(source.bytes));
    return finding;
  });
}

void GridFindings::bad_free(const FaultyAccess& access, const Object* object) {
  note(Kind::Api, line_key(access.site), access.by, [&] {
    Finding finding =
        finding_at(access.site, object ? "freed a block twice" : "freed a pointer that device `malloc` did not return",
                   name_of(access.by) + " freed it");
    if (object) finding.notes = {{"it was first freed here", object->freed_at}, object->description()};
    return finding;
  });
}

std::string GridFindings::overrun_advice(const Entry& entry) const {
  const Entry::Overrun& overrun = entry.overrun;
  uint64_t elements = overrun.object_bytes / overrun.element_bytes,
           reached = overrun.farthest / overrun.element_bytes + 1;
  uint64_t blocks = uint64_t{launch_.grid[0]} * launch_.grid[1] * launch_.grid[2], threads = blocks * block_threads();
  if (overrun.is_dynamic_shared) {
    return "the launch's third parameter gives the size in bytes, and these accesses need " +
           to_string(overrun.farthest + overrun.element_bytes);
  }
  if (reached == overrun.object_bytes && overrun.element_bytes > 1)
    return "the accesses cover " + counted(reached, "element") +
           ", and the object has that many bytes;\n"
           "a size in bytes and a count of elements may have been mixed up";
  if (!overrun.follows_thread_index) return {};
  if (reached == threads) {
    return "the launch has " + counted(threads, "thread") + " (" + counted(blocks, "block") + " of " +
           to_string(block_threads()) + ") for " + counted(elements, "element") +
           ";\ncompare the index with the element count before the access";
  }
  return reached == elements + 1 ? "exactly one thread too many gets through; the guard may have `<=` for `<`" : "";
}

void GridFindings::add_totals(Entry& entry) const {
  const Entry::Overrun& overrun = entry.overrun;
  bool is_past_end = overrun.element_bytes && overrun.farthest + overrun.element_bytes > overrun.object_bytes;
  if (is_past_end) entry.finding.help = overrun_advice(entry);
  if (entry.threads < 2) return;
  std::string text = counted(entry.threads - 1, "more thread") + " did the same";
  if (is_past_end) {
    Object object(Object::Storage::Device, 0, overrun.object_bytes, true);
    text += ", up to " + object.position(overrun.farthest, overrun.element_bytes);
  }
  entry.finding.notes.push_back({text});
}

void GridFindings::flush(bool stopped) {
  auto any_other = [&](Kind kind, auto holds) {
    return reporter_.is_on(kind) && std::ranges::any_of(entries_, [&](const Entry& other) {
             return other.finding.kind == kind && other.finding.level == Level::Error && holds(other.finding);
           });
  };
  for (Entry& entry : entries_) {
    Finding& finding = entry.finding;
    auto shares_line = [&](const Finding& other) {
      return other.what.place.is_on_line_of(finding.what.place) || other.other_side.is_on_line_of(finding.what.place);
    };
    // A read that comes too early finds nothing written, and threads at different barriers race.
    if (finding.kind == Kind::Uninitialized && any_other(Kind::Race, shares_line)) continue;
    if ((finding.kind == Kind::Race || finding.kind == Kind::Uninitialized) &&
        any_other(Kind::Barrier, [](const Finding& other) { return bool(other.other_side); }))
      continue;
    if (finding.level == Level::Warning && any_other(Kind::Race, shares_line)) continue;
    add_totals(entry);
    if (stopped && &entry == &entries_.back())
      finding.notes.push_back({"the kernel stopped, as it would on a GPU, so the device's later work was not checked"});
    reporter_.report(finding);
  }
  entries_.clear();
  index_.clear();
}

}  // namespace heddle::check
