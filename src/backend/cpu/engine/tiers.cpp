// Quick code is ready in a fraction of the time and runs 5 to 40 times as slowly. A test launches a kernel once on
// little data, and should never wait for tuning. A benchmark should have waited for it by the end of its first launch.
// What tells them apart is the CPU time spent in the quick code, beside the time that tuning is expected to take:
//
//   tuning takes    wait for it after    start it in the background after
//   0.25 s          16 ms
//   1 s             60 ms
//   8 s             1 s                  0.25 s
//   60 s            30 s                 7.5 s
//
// The time of all processes counts towards waiting, so a kernel that many short ones use is tuned too.
#include "backend/cpu/engine/tiers.h"

#include <algorithm>

#include "backend/cpu/engine/machine.h"

namespace heddle::cpu {
namespace {

constexpr double kSecond = 1e9;
/// A shorter tuning would hardly be under way before it was waited for.
constexpr double kShortestInBackground = 2 * kSecond;
/// A tally of this many marks is worth waiting. A process that runs the kernel at all adds one.
constexpr int64_t kFullTally = 128;
/// Reading the clock takes as long as a few trips of the shortest loop.
constexpr uint32_t kTripsBetweenClocks = 256;

int64_t worth_waiting_for(int64_t tuning_time) {
  auto time = static_cast<double>(tuning_time);
  return static_cast<int64_t>(time * std::clamp(time / (64 * kSecond), 1.0 / 16, 1.0 / 2)) + 1;
}

Result<std::unique_ptr<LoadedCode>> find_or_compile(const Recipe& recipe, std::initializer_list<const char*> usable,
                                                    const char* wanted) {
  for (const char* tier : usable)
    if (std::optional<CacheEntry> entry = recipe.find(tier)) return recipe.load(*entry, "cached");
  Result<CacheEntry> entry = [&] {
    WaitNotice notice("compiling kernel `" + recipe.name() + "` for the CPU");
    return recipe.compile(wanted, &notice);
  }();
  if (!entry.ok()) return entry.status();
  return recipe.load(*entry, "compiled");
}

Result<std::unique_ptr<LoadedCode>> load_first(const Recipe& recipe, TierChoice choice) {
  if (choice == TierChoice::Quick) return find_or_compile(recipe, {kQuickTier}, kQuickTier);
  if (choice == TierChoice::Tuned || recipe.tally() >= kFullTally)
    if (auto tuned = find_or_compile(recipe, {kTunedTier}, kTunedTier); tuned.ok() || choice == TierChoice::Tuned)
      return tuned;
  return find_or_compile(recipe, {kTunedTier, kQuickTier}, kFirstTier);
}

}  // namespace

Result<std::unique_ptr<Tiers>> Tiers::load(const Recipe& recipe) {
  HEDDLE_ASSIGN(TierChoice choice, chosen_tier());
  HEDDLE_ASSIGN(std::unique_ptr<LoadedCode> first, load_first(recipe, choice));
  std::unique_ptr<Tiers> tiers(new Tiers(recipe, std::move(first)));
  if (choice == TierChoice::Automatic && tiers->first_code().quick) tiers->plan_tuning();
  return tiers;
}

void Tiers::plan_tuning() {
  first_->code.tuner = this;
  tuning_time_ = static_cast<int64_t>(first_->code.quick->tuning_microseconds) * 1000;
  worth_waiting_ = worth_waiting_for(tuning_time_);
  earlier_ = worth_waiting_ * static_cast<int64_t>(recipe_.tally() % kFullTally) / kFullTally;
}

TuningJob& Tiers::tuning() {
  std::lock_guard lock(mutex_);
  if (!tuning_owner_) {
    tuning_owner_ = TuningJob::start(recipe_, "tuned", [](const Recipe& recipe) -> Result<CacheEntry> {
      if (std::optional<CacheEntry> by_another_process = recipe.find(kTunedTier)) return *by_another_process;
      return recipe.compile(kTunedTier, nullptr);
    });
    tuning_ = tuning_owner_.get();
  }
  return *tuning_owner_;
}

// A process may end in any way at any time, so it writes whenever what it has to tell has doubled.
void Tiers::record(int64_t spent) {
  int64_t marks = std::min(spent, worth_waiting_) * kFullTally / worth_waiting_ + 1, recorded = recorded_marks_;
  if (marks >= 2 * recorded && recorded_marks_.compare_exchange_strong(recorded, marks))
    recipe_.add_to_tally(marks - recorded);
}

bool Tiers::spend(int64_t nanoseconds) {
  int64_t spent = spent_ += nanoseconds;
  if (TuningJob* job = tuning_; job && job->result()) return true;
  record(spent);
  if (!tuning_ && tuning_time_ >= kShortestInBackground && 4 * spent >= worth_waiting_ &&
      2 * TuningJob::running() < worker_count())
    tuning();
  return !has_waited_ && is_worth_waiting();
}

const MachineCode* Tiers::tuned_code(bool may_wait) {
  if (may_wait && !has_waited_ && is_worth_waiting()) {
    tuning().wait();
    has_waited_ = true;
  }
  TuningJob* job = tuning_;
  const LoadedCode* tuned = job ? job->result() : nullptr;
  return tuned ? &tuned->code : nullptr;
}

abi::Resume Tiers::at_loop(uint32_t loop, Stay& stay) {
  size_t count = resumption_count_.load(std::memory_order_acquire);
  for (const Resumption& resumption : std::span(resumptions_).first(count)) {
    if (resumption.loop != loop) continue;
    const LoadedCode* loaded = resumption.job->result();
    if (loaded) return loaded->code.resume;
  }
  if (++stay.trips % kTripsBetweenClocks != 0) return nullptr;
  int64_t now = thread_cpu_nanoseconds();
  if (now - stay.since < tuning_time_ / 2) return nullptr;
  resume_at(loop, stay.resumptions_seen);
  stay = {now, 0, resumption_count_};
  return nullptr;
}

// Threads mostly run the same loops, so one that has not seen another's choice yet gives that a try first.
void Tiers::resume_at(uint32_t loop, size_t resumptions_seen) {
  tuning();  // For the blocks to come.
  std::unique_lock lock(mutex_);
  size_t count = resumption_count_;
  bool is_known = std::ranges::count(std::span(resumptions_).first(count), loop, &Resumption::loop) > 0;
  if (count == resumptions_seen && count < kMostResumptions && !is_known) {
    auto compile = [loop, fingerprint = first_->code.quick->fingerprint](const Recipe& recipe) {
      return recipe.compile_resumption(fingerprint, loop);
    };
    resumptions_[count] = {loop, TuningJob::start(recipe_, "tuned within a block", compile)};
    resumption_count_ = ++count;
  }
  lock.unlock();
  if (count > resumptions_seen) resumptions_[count - 1].job->wait();
}

}  // namespace heddle::cpu
