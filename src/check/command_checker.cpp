#include "check/command_checker.h"

#include "check/grid_checker.h"

namespace heddle::check {
namespace {

using backend::Command;
using backend::CopyEnd;
using backend::MemoryKind;

thread_local Submission* callback = nullptr;

const backend::ValueStep* value_step(const Command& command) {
  const auto* values = std::get_if<backend::ValueSteps>(&command);
  return values ? values->steps.data() : nullptr;
}

/// A copy or a fill, as rows of objects. An end that is an array or the host's own memory has no object.
class Transfer {
 public:
  Transfer(const ObjectTable& objects, const Command& command) {
    if (const auto* copy = std::get_if<backend::Copy>(&command)) {
      extent_ = copy->extent;
      to_ = End(objects, copy->to);
      from_ = End(objects, copy->from);
      if (!copy->to.array && copy->to.kind != MemoryKind::Device) to_host_ = copy->to.address;
    } else if (const auto* fill = std::get_if<backend::Fill>(&command)) {
      extent_ = {fill->extent.width * fill->element_bytes, fill->extent.height, fill->extent.depth};
      to_ = End(objects, fill->to);
    } else if (const auto* step = value_step(command); step && !step->is_wait()) {
      extent_ = {step->bytes, 1, 1};
      to_ = End(objects, {MemoryKind::Device, step->address});
    }
  }

  void add_footprints(Submission& submission) const {
    for (const End* end : {&to_, &from_}) {
      if (!end->object || !(submission.work->may_overlap || end->object->is_host_visible())) continue;
      Footprint& footprint =
          submission.footprint(*end->object, {}, end == &to_ ? FootprintKind::Write : FootprintKind::Read);
      for (size_t row = 0; row < rows(); ++row) footprint.add(end->offset(row, extent_), extent_.width);
    }
  }

  void carry_initialization() const {
    if (!to_.object) return;
    // What the host has written to its side is not known.
    bool is_tracked = from_.object && !from_.object->is_host_visible() && !to_.object->is_host_visible();
    Initialization all_set(extent_.width, true);
    for (size_t row = 0; row < rows(); ++row) {
      to_.object->initialization.copy(to_.offset(row, extent_), is_tracked ? from_.object->initialization : all_set,
                                      is_tracked ? from_.offset(row, extent_) : 0, extent_.width);
    }
  }

  /// Once a copy to the host has been made.
  void hand_over_unset_bytes(UnsetOnHost& host, const Work& work) const {
    // Only checked code would notice the pattern, and other code is better off without it.
    if (!to_host_ || !from_.object || from_.object->is_host_visible() || !work.place.line) return;
    if (from_.object->initialization.is_complete() && !host.may_have_any()) return;
    for (size_t row = 0; row < rows(); ++row)
      host.receive(to_host_ + to_.offset(row, extent_) - to_.first, *from_.object, from_.offset(row, extent_),
                   extent_.width, work.place);
  }

 private:
  struct End {
    End() = default;
    End(const ObjectTable& objects, const CopyEnd& end) : pitch(end.pitch), slice_rows(end.slice_rows) {
      if (end.array || end.kind == MemoryKind::Pageable) return;
      uint64_t address = end.address;
      // Kernels may know registered memory by another address.
      if (end.kind == MemoryKind::Registered && !objects.holding(address)) address -= cpu::AddressSpace::get().offset();
      Object* holder = objects.holding(address);
      if (!holder) return;
      object = holder->shared_from_this();
      first = address - holder->address;
    }

    uint64_t offset(size_t row, const cudaExtent& extent) const {
      return first + (row / extent.height * slice_rows + row % extent.height) * pitch;
    }

    std::shared_ptr<Object> object;
    uint64_t first = 0, pitch = 0, slice_rows = 0;
  };

  size_t rows() const { return extent_.height * extent_.depth; }

  cudaExtent extent_{};
  End to_, from_;
  uint64_t to_host_ = 0;
};

class CommandChecker final : public cpu::CommandObserver {
 public:
  CommandChecker(Checker& checker, std::shared_ptr<Submission> submission, Transfer transfer)
      : checker_(checker), submission_(std::move(submission)), transfer_(std::move(transfer)) {
    rank = submission_->work->tick;
  }

  ~CommandChecker() override {
    if (submission_) end();
  }

  void begin(const Command& command) override {
    std::lock_guard turn(checker_.turn);
    checker_.streams.start(*submission_->work);
    transfer_.carry_initialization();
    has_begun_ = true;
    if (submission_->work->type == Work::Type::Callback) {
      callback = submission_.get();
      checker_.streams.start_callback(*submission_->work);
      if (!submission_->work->place.line) checker_.streams.learn_from_callbacks();  // Its program's waits go unseen.
    }
    const backend::ValueStep* step = value_step(command);
    if (step && !step->is_wait()) checker_.streams.write_value(*submission_->work, *step);
    if (step && step->is_wait()) {
      wait_ = *step;
      submission_->work->is_overtaken = true;  // It is likely to be waiting for later work.
    }
  }

  std::unique_ptr<cpu::GridObserver> observe_grid(const backend::Launch& launch) override {
    std::lock_guard turn(checker_.turn);
    return check_grid(*submission_, launch);
  }

  void child_transfer(const Command& command) override {
    std::lock_guard turn(checker_.turn);
    Transfer transfer(checker_.objects, command);
    transfer.add_footprints(*submission_);
    transfer.carry_initialization();
  }

  void end() override {
    std::lock_guard turn(checker_.turn);
    callback = nullptr;
    if (has_begun_) transfer_.hand_over_unset_bytes(checker_.unset_on_host, *submission_->work);
    if (wait_) checker_.streams.release(*submission_->work, *wait_);
    checker_.streams.end(*submission_->work);
    submission_.reset();
  }

 private:
  Checker& checker_;
  std::shared_ptr<Submission> submission_;
  Transfer transfer_;
  std::optional<backend::ValueStep> wait_;
  bool has_begun_ = false;
};

}  // namespace

std::unique_ptr<cpu::CommandObserver> check_command(Checker& checker, const backend::Queue& queue,
                                                    const Command& command, Place place) {
  constexpr Work::Type kTypes[] = {Work::Type::Kernel, Work::Type::Copy, Work::Type::Fill, Work::Type::Callback,
                                   Work::Type::Fill};
  static_assert(std::size(kTypes) == std::variant_size_v<Command>);
  Work work{.type = kTypes[command.index()], .place = place};
  if (const auto* call = std::get_if<backend::HostCall>(&command); call && call->work) work.type = Work::Type::Library;
  work.may_wait = work.type == Work::Type::Callback;
  if (const auto* launch = std::get_if<backend::Launch>(&command))
    work.kernel_symbol = static_cast<const cpu::CpuKernel&>(*launch->kernel).function.name;
  std::shared_ptr<Submission> submission = checker.streams.submit(queue, std::move(work));
  Transfer transfer(checker.objects, command);
  // A value is a flag, and is there to be used from both sides at once.
  const backend::ValueStep* step = value_step(command);
  if (!step) transfer.add_footprints(*submission);
  if (step && !step->is_wait()) checker.streams.announce(*submission->work);
  // Even an asynchronous copy to pageable memory is done when its call returns.
  const auto* copy = std::get_if<backend::Copy>(&command);
  if (copy && !copy->deferred && !copy->to.array && copy->to.kind == MemoryKind::Pageable)
    checker.streams.learn(submission->work->clock);
  return std::make_unique<CommandChecker>(checker, std::move(submission), std::move(transfer));
}

Submission* running_callback() { return callback; }

}  // namespace heddle::check
