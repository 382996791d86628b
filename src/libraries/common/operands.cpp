#include "libraries/common/operands.h"

#include <algorithm>
#include <cstdlib>
#include <list>

namespace heddle::libraries {
namespace {

View reach(Cpu& cpu, const Operand& operand, int64_t member) {
  View view{nullptr, operand.type, operand.rows, operand.columns, operand.pitch};
  if (operand.form == Operand::Form::Plain || operand.is_empty()) return view;
  if (operand.place == Operand::Place::Copy) return view.data = const_cast<std::byte*>(operand.copy.data()), view;
  size_t unit = bytes_of(operand.type), width = operand.rows * unit, pitch = std::abs(operand.pitch) * unit;
  char* first = operand.by_pointers ? *cpu.reach(operand.name, static_cast<char* const*>(operand.first) + member, 1)
                                    : static_cast<char*>(operand.first) + member * operand.stride * int64_t(unit);
  if (operand.place == Operand::Place::Host) return view.data = first, view;
  view.data = operand.is_written
                  ? cpu.reach(operand.name, first, width, operand.columns, pitch)
                  : const_cast<char*>(cpu.reach<const char>(operand.name, first, width, operand.columns, pitch));
  if (reinterpret_cast<uintptr_t>(first) % bytes_of(part_of(operand.type)))
    throw Cpu::Fault{"was given a misaligned address for `" + std::string(operand.name) + "`",
                     cudaErrorMisalignedAddress};
  return view;
}

void run_member(Cpu& cpu, const std::vector<Operand>& operands, const View* stored, const MemberWork& work) {
  std::vector<View> views(stored, stored + operands.size());
  std::list<Temporary> copies;
  for (size_t i = 0; i < views.size(); ++i) {
    const Operand& operand = operands[i];
    View& view = views[i];
    if (operand.form == Operand::Form::Plain) continue;
    view.type = operand.seen_as;
    if (operand.is_empty() || (view.data && operand.type == operand.seen_as)) continue;
    view = copies.emplace_back(operand.seen_as, view.rows, view.columns);
    if (operand.pitch < 0) view.pitch = -view.pitch;
    if (stored[i].data) copy_elements(cpu, stored[i], view);
  }
  work(cpu, views.data());
  for (size_t i = 0; i < views.size(); ++i)
    if (operands[i].is_written && views[i].data != stored[i].data) copy_elements(cpu, views[i], stored[i]);
}

/// For work that is already one of many in parallel.
class OneThread final : public abi::CpuWorkplace {
  std::byte* reach(const abi::Rows&, bool) override { return nullptr; }
  void parallel_for(size_t count, size_t, const std::function<void(size_t, size_t)>& body) override { body(0, count); }
  unsigned worker_count() override { return 1; }
};

}  // namespace

Operand in_memory(const char* name, int64_t address, cudaDataType type, int64_t rows, bool is_written) {
  Operand operand;
  operand.form = Operand::Form::Array, operand.name = name, operand.first = reinterpret_cast<void*>(address);
  operand.type = type, operand.rows = operand.pitch = rows, operand.is_written = is_written;
  return operand;
}

Temporary::Temporary(cudaDataType type, int64_t rows, int64_t columns)
    : View{nullptr, type, rows, columns, std::max<int64_t>(rows, 1)},
      memory(std::calloc(rows * columns + 1, bytes_of(type)), std::free) {
  data = memory.get();
  if (!data) throw std::bad_alloc();
}

void copy_elements(Cpu& cpu, const View& from, const View& to) {
  auto column = [](const View& view, size_t index, size_t step) {
    return Run{view.as<char>() + index * std::abs(view.pitch) * bytes_of(view.type), view.type, step};
  };
  cpu.parallel_for(from.columns, grain_for(double(from.rows)), [&](size_t begin, size_t end) {
    if (from.rows == 1)
      return convert(column(from, begin, std::abs(from.pitch)), column(to, begin, std::abs(to.pitch)), end - begin);
    for (size_t index = begin; index < end; ++index) convert(column(from, index, 1), column(to, index, 1), from.rows);
  });
}

void for_each_member(Cpu& cpu, const std::vector<Operand>& operands, int64_t count, const MemberWork& work) {
  std::vector<View> stored;
  stored.reserve(count * operands.size());
  int64_t largest = 0;
  for (int64_t member = 0; member < count; ++member) {
    bool scale_is_zero = false;
    for (const Operand& operand : operands) {
      stored.push_back(operand.is_scaled && scale_is_zero ? View{nullptr, operand.type, operand.rows, operand.columns}
                                                          : reach(cpu, operand, member));
      if (operand.is_scalar) scale_is_zero = stored.back().value() == 0.0;
      largest = std::max(largest, operand.rows * operand.columns);
    }
  }
  auto run = [&](Cpu& place, size_t begin, size_t end) {
    for (size_t member = begin; member < end; ++member)
      run_member(place, operands, &stored[member * operands.size()], work);
  };
  // OpenBLAS spreads a product over the cores by itself from 64 by 64 by 64 on.
  if (count == 1 || largest > 64 * 64) return run(cpu, 0, count);
  cpu.parallel_for(count, grain_for(double(largest) + 256), [&](size_t begin, size_t end) {
    OneThread place;
    Cpu alone(place);
    run(alone, begin, end);
  });
}

}  // namespace heddle::libraries
