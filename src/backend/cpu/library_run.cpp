#include "backend/cpu/library_run.h"

#include "backend/cpu/address_space.h"

namespace heddle::cpu {
namespace {

class Workplace final : public abi::CpuWorkplace {
 public:
  explicit Workplace(CommandObserver* observer) : observer_(observer) {}

  std::byte* reach(const abi::Rows& rows, bool will_write) override {
    auto address = reinterpret_cast<backend::Address>(rows.first);
    size_t bytes = 0;
    if (__builtin_mul_overflow(rows.count - 1, rows.pitch, &bytes) ||
        __builtin_add_overflow(bytes, rows.row_bytes, &bytes) || !AddressSpace::get().is_mapped(address, bytes))
      return nullptr;
    if (observer_) {
      backend::CopyEnd end{backend::MemoryKind::Device, address, rows.pitch, rows.count};
      cudaExtent extent{rows.row_bytes, rows.count, 1};
      observer_->child_transfer(will_write ? backend::Command(backend::Fill{.to = end, .extent = extent})
                                           : backend::Copy{.from = end, .extent = extent});
    }
    return AddressSpace::get().bytes_at(address);
  }

  void parallel_for(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) override {
    cpu::parallel_for(count, grain, body);
  }
  unsigned worker_count() override { return cpu::worker_count(); }

 private:
  CommandObserver* observer_;
};

}  // namespace

Status run_library_work(const abi::LibraryWork& work, CommandObserver* observer) {
  Workplace workplace(observer);
  return work.run_on_cpu(workplace);
}

}  // namespace heddle::cpu
