#include <algorithm>

#include "bridge.h"

namespace heddle::bridge {
namespace {

struct Axis {
  size_t pitch, count;
  auto operator<=>(const Axis&) const = default;
};

void add_rows(std::vector<__heddleRows>& all, __heddleRows rows, c10::ArrayRef<Axis> outer) {
  if (outer.empty()) return all.push_back(rows);
  for (size_t i = 0; i < outer.back().count; ++i) {
    add_rows(all, rows, outer.slice(0, outer.size() - 1));
    rows.first = static_cast<const char*>(rows.first) + outer.back().pitch;
  }
}

/// Exactly the tensor's elements, since streams may work on alternate columns of one matrix.
void add_tensor(std::vector<__heddleRows>& all, const Tensor& tensor, bool is_written) {
  if (!tensor.is_cuda() || !tensor.has_storage() || tensor.is_nested() || tensor.layout() != at::kStrided ||
      tensor.numel() == 0)
    return;
  std::vector<Axis> axes;
  for (int64_t i = 0; i < tensor.dim(); ++i) {
    if (tensor.size(i) > 1 && tensor.stride(i) > 0)
      axes.push_back({size_t(tensor.stride(i) * tensor.element_size()), size_t(tensor.size(i))});
  }
  std::ranges::sort(axes);
  __heddleRows rows{tensor.const_data_ptr(), size_t(tensor.element_size()), 1, 0, is_written};
  c10::ArrayRef<Axis> rest = axes;
  for (; !rest.empty() && rest[0].pitch == rows.rowBytes; rest = rest.slice(1)) rows.rowBytes *= rest[0].count;
  if (!rest.empty()) rows.pitch = rest[0].pitch;
  for (; !rest.empty() && rest[0].pitch == rows.pitch * rows.count; rest = rest.slice(1)) rows.count *= rest[0].count;
  add_rows(all, rows, rest);
}

}  // namespace

std::vector<__heddleRows> footprint(const Operator& op, const Stack& arguments, const Stack& results) {
  std::vector<__heddleRows> rows;
  if (!is_checked) return rows;
  for (size_t i = 0; i < arguments.size(); ++i)
    for_each_tensor(arguments[i], [&](const Tensor& tensor) { add_tensor(rows, tensor, op.writes(i)); });
  for (size_t i = 0; i < results.size(); ++i)
    if (op.returned[i] < 0) for_each_tensor(results[i], [&](const Tensor& tensor) { add_tensor(rows, tensor, true); });
  return rows;
}

}  // namespace heddle::bridge
