#include "check/grid_checker.h"

#include <sys/mman.h>
#include <unistd.h>

#include "backend/cpu/engine/faults.h"
#include "check/worker_checker.h"

namespace heddle::check {
namespace {

/// A smaller grid is over before other workers could join it.
constexpr uint64_t kFewestThreadsForTrial = 2048;

/// Stamps matter only within their grid, so the clock can start again between two.
void rewind_clock(Checker& checker) {
  if (checker.running_grids > 0 || checker.clock < kLastTime / 8) return;
  for (const auto& [address, object] : checker.objects.all()) object->accesses.forget();
  checker.clock = 0;
}

class GridChecker final : public cpu::GridObserver {
 public:
  GridChecker(CheckedModule& module, const cpu::CpuKernel& kernel, Submission& submission)
      : module_(module), kernel_(kernel), submission_(submission) {}

  /// A trial keeps the turn from here to `end_grid`.
  unsigned begin_grid(const abi::Launch& launch, const abi::KernelInfo& info) override {
    std::unique_lock turn(checker_.turn);
    rewind_clock(checker_);
    if (deserves_trial(launch)) trial_.emplace(module_.kernels_that_need_stamps.contains(kernel_.function.name));
    ++checker_.running_grids;
    grid_.emplace(checker_, module_, kernel_, submission_, launch, info.may_wait, trial_ ? &*trial_ : nullptr);
    submission_.work->may_wait |= bool(info.may_wait);
    submission_.work->has_fences |= grid_->facts.has_fences;
    if (!trial_) return 1;
    turn.release();
    return cpu::worker_count();
  }

  std::unique_ptr<cpu::BlockObserver> join(const abi::Worker& worker) override {
    return std::make_unique<WorkerChecker>(*grid_, worker);
  }

  std::unique_ptr<cpu::BlockObserver> join_peer(const abi::Worker& worker, cpu::BlockObserver& first) override {
    return std::make_unique<WorkerChecker>(*grid_, worker, static_cast<WorkerChecker*>(&first));
  }

  void end_grid(const Status& status) override {
    if (!trial_) checker_.turn.lock();
    std::lock_guard turn(checker_.turn, std::adopt_lock);
    wants_another_run_ = trial_ && !trial_->conclude(status.ok(), submission_, checker_.clock);
    if (wants_another_run_ && !trial_->is_worth_repeating())
      module_.kernels_to_run_in_order.insert(kernel_.function.name);
    if (trial_ && trial_->wants_stamps()) module_.kernels_that_need_stamps.insert(kernel_.function.name);
    if (!trial_) report(status);
    --checker_.running_grids;
    grid_.reset();
    trial_.reset();
  }

  bool wants_another_run() const override { return wants_another_run_; }

 private:
  bool deserves_trial(const abi::Launch& launch) const {
    uint64_t blocks = uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
    return cpu::worker_count() > 1 && blocks > 1 && !launch.cooperative && checker_.running_grids == 0 &&
           blocks * launch.block[0] * launch.block[1] * launch.block[2] >= kFewestThreadsForTrial &&
           !module_.kernels_to_run_in_order.contains(kernel_.function.name);
  }

  void report(const Status& status) {
    auto fault = cpu::Fault(status.code());
    bool stopped =
        fault == cpu::Fault::IllegalAddress || fault == cpu::Fault::Deadlock || fault == cpu::Fault::MissingPeer;
    if (fault == cpu::Fault::Deadlock && grid_->waiter)
      grid_->findings.deadlock(*grid_->waiter->barrier, grid_->waiter->thread, status.message());
    grid_->findings.flush(stopped);
    checker_.has_explained_fault |= stopped && checker_.reporter.errors() > 0;
    if (checker_.clock > kLastTime)
      checker_.reporter.note_unchecked("kernel " + quoted_name(kernel_.function.name) +
                                       " ran too long to be checked for races to its end");
  }

  Checker& checker_ = Checker::get();
  CheckedModule& module_;
  const cpu::CpuKernel& kernel_;
  Submission& submission_;
  std::optional<Trial> trial_;
  std::optional<Grid> grid_;
  bool wants_another_run_ = false;
};

const KernelFacts& facts_of(const CheckedModule& module, const ptx::Function& kernel) {
  static const auto* unknown = new KernelFacts{.has_fences = true, .writes_anywhere = true};
  auto entry = module.kernels.find(kernel.name);
  return entry == module.kernels.end() ? *unknown : *entry->second;
}

}  // namespace

Grid::Grid(Checker& checker, CheckedModule& module, const cpu::CpuKernel& loaded, Submission& submission,
           const abi::Launch& launch, bool may_wait, Trial* trial)
    : checker(checker),
      module(module),
      kernel(loaded.function),
      declarations(loaded.module->declarations()),
      facts(facts_of(module, kernel)),
      submission(submission),
      launch(launch),
      may_wait(may_wait),
      trial(trial),
      findings(checker.reporter, launch, kernel.name, submission.work->place, trial),
      order(checker.clock),
      writes_anywhere_(facts.writes_anywhere) {
  find_written_objects();
}

Grid::~Grid() {
  for (void* page : stand_in_pages_) munmap(page, sysconf(_SC_PAGESIZE));
}

void Grid::find_written_objects() {
  for (ParameterField field : facts.written) {
    uint64_t pointer = 0;
    std::memcpy(&pointer, launch.parameters + kernel.parameters[field.parameter].offset + field.offset, sizeof pointer);
    Object* object = checker.objects.holding(pointer);
    if (object) object->writable_in_grid = std::max(object->writable_in_grid, launch.grid_id);
    writes_anywhere_ |= pointer && !object;
  }
}

Stray Grid::classify(uint64_t address) {
  if (cpu::AddressSpace::get().is_device_pointer(address)) return Stray::Nothing;
  static const uint64_t page_bytes = sysconf(_SC_PAGESIZE);
  uint64_t page = address / page_bytes * page_bytes;
  std::lock_guard lock(mutex_);
  auto [entry, is_new] = stray_pages_.try_emplace(page, Stray::Host);
  if (!is_new) return entry->second;
  if (!cpu::is_readable(page))
    return entry->second = cpu::is_readable(page + launch.memory_offset) ? Stray::Runtime : Stray::Nothing;
  if (!checker.reporter.is_on(Kind::WrongSpace)) return Stray::Host;
  void* stand_in = mmap(bytes_at(page), page_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (stand_in != MAP_FAILED) stand_in_pages_.push_back(stand_in);
  return Stray::Host;
}

std::unique_ptr<cpu::GridObserver> check_grid(Submission& submission, const backend::Launch& launch) {
  Checker& checker = Checker::get();
  const auto& kernel = static_cast<const cpu::CpuKernel&>(*launch.kernel);
  Result<CheckedModule*> module = checker.sites.load(kernel.module, checker.objects);
  if (!module.ok()) Checker::give_up(module.status().message());
  if (!(*module)->table.is_from_front_end) {
    checker.reporter.note_unchecked(
        "some kernels were built without `--check`, so their use of unset values, their local arrays and overruns from "
        "one row or shared variable into the next went unchecked");
  }
  return std::make_unique<GridChecker>(**module, kernel, submission);
}

}  // namespace heddle::check
