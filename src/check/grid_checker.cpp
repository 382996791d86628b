#include "check/grid_checker.h"

#include <sys/mman.h>
#include <unistd.h>

#include "backend/cpu/engine/faults.h"
#include "check/block_checker.h"

namespace heddle::check {
namespace {

class GridChecker final : public cpu::GridObserver {
 public:
  GridChecker(CheckedModule& module, const cpu::CpuKernel& kernel, Submission& submission)
      : module_(module), kernel_(kernel), submission_(submission) {}

  unsigned begin_grid(const abi::Launch& launch, const abi::KernelInfo& info) override {
    std::lock_guard turn(checker_.turn);
    grid_.emplace(checker_, module_, kernel_, submission_, launch, info.may_wait);
    submission_.work->may_wait |= bool(info.may_wait);
    submission_.work->has_fences |= grid_->facts.has_fences;
    return 1;
  }

  std::unique_ptr<cpu::BlockObserver> join(const abi::Worker& worker) override {
    return std::make_unique<BlockChecker>(*grid_, worker);
  }

  void end_grid(const Status& status) override {
    std::lock_guard turn(checker_.turn);
    auto fault = cpu::Fault(status.code());
    bool stopped = fault == cpu::Fault::IllegalAddress || fault == cpu::Fault::Deadlock;
    if (fault == cpu::Fault::Deadlock && grid_->waiter)
      grid_->findings.deadlock(*grid_->waiter->barrier, grid_->waiter->thread);
    grid_->findings.flush(stopped);
    checker_.has_explained_fault |= stopped && checker_.reporter.count() > 0;
    grid_.reset();
  }

 private:
  Checker& checker_ = Checker::get();
  CheckedModule& module_;
  const cpu::CpuKernel& kernel_;
  Submission& submission_;
  std::optional<Grid> grid_;
};

const KernelFacts& facts_of(const CheckedModule& module, const ptx::Function& kernel) {
  static const auto* unknown = new KernelFacts{.has_fences = true, .writes_anywhere = true};
  auto entry = module.kernels.find(kernel.name);
  return entry == module.kernels.end() ? *unknown : *entry->second;
}

}  // namespace

Grid::Grid(Checker& checker, CheckedModule& module, const cpu::CpuKernel& loaded, Submission& submission,
           const abi::Launch& launch, bool may_wait)
    : checker(checker),
      module(module),
      kernel(loaded.function),
      declarations(loaded.module->declarations()),
      facts(facts_of(module, kernel)),
      submission(submission),
      launch(launch),
      may_wait(may_wait),
      order(checker.clock),
      findings(checker.reporter, launch, kernel.name, submission.work->place),
      writes_anywhere_(facts.writes_anywhere) {
  find_written_objects();
  const std::vector<ptx::Variable>& variables = declarations.variables;
  auto ranges = std::ranges::find(variables, abi::kQuietRangesVariable, &ptx::Variable::name);
  if (ranges != variables.end())
    quiet_ranges = reinterpret_cast<uint64_t*>(bytes_at(launch.variables[ranges - variables.begin()]));
}

Grid::~Grid() {
  checker.close_quiet_ranges();
  for (void* page : stand_in_pages_) munmap(page, sysconf(_SC_PAGESIZE));
}

// Most of what a kernel reads it cannot write, and those reads need no record.
void Grid::find_written_objects() {
  for (ParameterField field : facts.written) {
    uint64_t pointer = 0;
    std::memcpy(&pointer, launch.parameters + kernel.parameters[field.parameter].offset + field.offset, sizeof pointer);
    Object* object = checker.objects.holding(pointer);
    if (object) object->writable_in_grid = std::max(object->writable_in_grid, launch.grid_id);
    writes_anywhere_ |= pointer && !object;
  }
}

Target Grid::target_for(CheckSite& site, Object& object) {
  Target target{&object};
  if (site.has(abi::kSiteConstant) && !submission.work->may_overlap) return target;
  bool is_writable =
      writes_anywhere_ || object.is_shared() || object.is_variable || object.writable_in_grid >= launch.grid_id;
  // What a library does with no line of the user's behind it is the library's business.
  target.can_race = is_writable && site.place && !site.has(abi::kSiteConstant) && checker.reporter.is_on(Kind::Race);
  if (object.is_shared() && site.has(abi::kSiteMayBeQuiet)) target.can_race = false;
  if (!object.is_shared() && (submission.work->may_overlap || object.is_host_visible())) {
    FootprintKind type = site.is_strong() || site.has(abi::kSiteRaisesFlag) ? FootprintKind::Atomic
                         : site.has(abi::kSiteWrites)                       ? FootprintKind::Write
                                                                            : FootprintKind::Read;
    target.footprint = &submission.footprint(object, site.place, type);
  }
  return target;
}

Stray Grid::classify(uint64_t address) {
  if (cpu::AddressSpace::get().is_device_pointer(address)) return Stray::Nothing;
  static const uint64_t page_bytes = sysconf(_SC_PAGESIZE);
  uint64_t page = address / page_bytes * page_bytes;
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
  return std::make_unique<GridChecker>(**module, kernel, submission);
}

}  // namespace heddle::check
