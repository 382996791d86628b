#include "check/targets.h"

namespace heddle::check {
namespace {

using Storage = Object::Storage;

/// The workspace has this much usable memory on each side of a block's shared memory.
constexpr uint64_t kSharedSlack = 4096;
constexpr size_t kMostMemos = 512;

void close(std::vector<uint64_t*>& ranges) {
  for (uint64_t* range : ranges) *range = 0;
  ranges.clear();
}

/// Spares the kernel a look at each word. A large object that a small grid uses is not worth it.
void find_host_writes(const Grid& grid, Object& object) {
  constexpr uint64_t kBytesPerThread = 256;
  const uint32_t* blocks = grid.launch.grid;
  if (object.storage != Storage::Managed || object.searched_in_grid == grid.launch.grid_id) return;
  if (std::exchange(object.searched_in_grid, grid.launch.grid_id) == 0 ||
      object.bytes / kBytesPerThread <= grid.block_threads() * blocks[0] * blocks[1] * blocks[2])
    object.find_host_writes();
}

}  // namespace

SharedObjects::SharedObjects(const Grid& grid, uint64_t start, unsigned rank)
    : start_(start), bytes_(grid.launch.shared_stride) {
  for (auto [index, offset] : grid.kernel.shared_layout) {
    const ptx::Variable& variable = grid.declarations.shared_variables[index];
    if (variable.linkage == ptx::Linkage::Extern) continue;
    objects_.push_back(std::make_shared<Object>(Storage::Shared, start + offset, variable.size, false));
    objects_.back()->name = variable_name(variable.name);
  }
  objects_.push_back(std::make_shared<Object>(Storage::DynamicShared, start + grid.kernel.static_shared_bytes,
                                              grid.launch.dynamic_shared_bytes, false));
  for (const auto& object : objects_) object->rank = rank;
}

void SharedObjects::begin_block(bool is_set) {
  for (const auto& object : objects_) object->initialization.mark_all(is_set);
}

bool SharedObjects::is_near(uint64_t address) const {
  return address - (start_ - kSharedSlack) < bytes_ + 2 * kSharedSlack;
}

Object* SharedObjects::from(uint64_t address) const {
  for (const auto& object : objects_)
    if (object->holds(address) || object->address == address) return object.get();
  return nullptr;
}

Targets::Targets(Grid& grid, const abi::Worker& worker, unsigned rank, Trial::Share* share)
    : shared(grid, reinterpret_cast<uint64_t>(worker.shared) - grid.launch.memory_offset, rank),
      grid_(grid),
      share_(share),
      generation_(0),
      memo_mask_(std::bit_ceil(std::min(grid.module.sites.size(), kMostMemos)) - 1),
      memos_(memo_mask_ + 1),
      launch_(grid.launch) {
  const std::vector<ptx::Variable>& variables = grid.declarations.variables;
  auto ranges = std::ranges::find(variables, abi::kQuietRangesVariable, &ptx::Variable::name);
  if (ranges == variables.end()) return;
  quiet_ranges_.reset(static_cast<uint64_t*>(allocate_zeros(ranges->size)));
  variables_.assign(launch_.variables, launch_.variables + variables.size());
  variables_[ranges - variables.begin()] = cpu::AddressSpace::get().address_of(quiet_ranges_.get());
  launch_.variables = variables_.data();
}

void Targets::begin_block() {
  close(open_in_shared_);
  shared.begin_block(!grid_.checker.reporter.is_on(Kind::Uninitialized));
}

void Targets::forget() {
  generation_ = grid_.checker.objects.generation;
  std::ranges::fill(memos_, Memo());
  close(open_elsewhere_);
}

const SharedObjects* Targets::shared_near(uint64_t address) const {
  if (shared.is_near(address)) return &shared;
  auto peer = std::ranges::find_if(peers, [&](const SharedObjects* each) { return each->is_near(address); });
  return peer == peers.end() ? nullptr : *peer;
}

Object* Targets::object_at(uint64_t address) const {
  const SharedObjects* near = shared_near(address);
  return near ? near->from(address) : grid_.checker.objects.nearest(address);
}

void Targets::look_up(Memo& memo, uint32_t number, uint64_t origin) {
  Object* latest = memo.site == number ? memo.target.object : nullptr;
  if (std::exchange(memo.site, number) != number) memo.landing = {};
  memo.origin = origin;
  if (latest && !latest->is_shared() && latest->holds(origin)) return;
  const CheckSite& site = grid_.module.sites[number];
  Object* object = origin ? object_at(origin) : nullptr;
  // Shared variables have no gaps, so a pointer to the start of one may be meant as the end of another.
  if (object && object->is_shared() && origin == object->address && !site.has(abi::kSiteNamedOrigin)) object = nullptr;
  memo.target = object ? of(site, *object) : Target();
}

const Target& Targets::at(uint32_t number, uint64_t address) {
  Target& landing = memos_[number & memo_mask_].landing;
  if (landing.object && landing.object->holds(address)) return landing;
  Object* object = object_at(address);
  return landing = object ? of(grid_.module.sites[number], *object) : Target();
}

Target Targets::of(const CheckSite& site, Object& object) {
  Target target{&object};
  const Work& work = *grid_.submission.work;
  if (site.has(abi::kSiteConstant) && !work.may_overlap) return target;
  bool is_writable = grid_.may_write(object) && !site.has(abi::kSiteConstant);
  // What a library does with no line of the user's behind it is the library's business.
  target.can_race = is_writable && site.place && grid_.checker.reporter.is_on(Kind::Race) &&
                    (share_ ? share_->clock : grid_.checker.clock) <= kLastTime;
  if (object.is_shared()) {
    target.can_race &= !site.has(abi::kSiteMayBeQuiet);
    target.is_peers = !shared.is_near(object.address);
    return target;
  }

  if (!share_) {
    find_host_writes(grid_, object);
  } else if (is_writable || object.storage == Storage::Managed) {
    if (grid_.may_wait && object.is_host_visible()) grid_.require_order();  // The host cannot answer during a trial.
    Trial::Touches& touches = grid_.trial->admit(*share_, object, site.bytes, [&] { find_host_writes(grid_, object); });
    if (is_writable) target.touches = &touches;
    if (!grid_.trial->keeps_stamps) target.lacks_stamps = std::exchange(target.can_race, false);
  }
  if (site.has(abi::kSiteWrites) && !is_writable) grid_.require_order();
  if (work.may_overlap || object.is_host_visible()) {
    FootprintKind kind = site.has(abi::kSiteRaisesFlag) ? FootprintKind::Atomic : footprint_kind(site);
    target.footprint = &(share_ ? share_->submission : grid_.submission).footprint(object, site.place, kind);
  }
  return target;
}

void Targets::open_quiet_range(const CheckSite& site, const Target& target, uint64_t origin) {
  const Object& object = *target.object;
  if (target.can_race || target.footprint || target.touches || !object.initialization.is_complete() ||
      object.freed_at_tick)
    return;
  uint64_t start = origin - object.address;
  if (start >= object.bytes || object.bytes - start < site.bytes || origin % site.alignment != 0) return;
  uint64_t* range = &quiet_ranges_[site.detail];
  if (!*range) (object.is_shared() ? open_in_shared_ : open_elsewhere_).push_back(range);
  *range = object.bytes - start - site.bytes + 1;
}

}  // namespace heddle::check
