#include "compiler/simd/access_groups.h"

#include "compiler/simd/places.h"
#include "compiler/simd/swizzles.h"
#include "compiler/simd/widen_accesses.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;
using Fields = SmallVector<ThreadAccess, 4>;

constexpr int64_t kLargestRecordBytes = 16;  ///< As a GPU's widest access.
/// Instructions within which fields are looked for. It keeps the search linear; no kernel of bench/workloads changes at
/// half or twice this.
constexpr int kWindow = 96;

/// `first` and the accesses like it that follow, at a constant distance that `is_near` accepts.
Fields find_neighbours(const ThreadAccess& first, size_t most, const SmallPtrSetImpl<Instruction*>& taken,
                       function_ref<bool(int64_t distance)> is_near) {
  Fields found;
  Instruction* next = first.instruction;
  for (int seen = 0; next && seen < kWindow && found.size() < most; next = next->getNextNode(), seen++) {
    if (!next->mayReadOrWriteMemory()) continue;
    auto field = ThreadAccess::of(*next);
    if (!field || next->getOpcode() != first.instruction->getOpcode() || field->is_update() || field->is_ordered())
      break;
    bool is_neighbour = field->space() == first.space() && field->bytes() == first.bytes() && !taken.contains(next) &&
                        split_constant(field->address()).first == split_constant(first.address()).first &&
                        is_near(distance_between(first, *field));
    if (!is_neighbour && field->is_store()) break;
    if (is_neighbour) found.push_back(*field);
  }
  return found;
}

/// Sorts the fields, and says whether each then follows the one before.
bool make_run(Fields& fields) {
  sort(fields, [](const ThreadAccess& a, const ThreadAccess& b) { return distance_between(a, b) > 0; });
  for (auto [index, field] : enumerate(fields))
    if (distance_between(fields[0], field) != static_cast<int64_t>(index) * field.bytes()) return false;
  return true;
}

/// Of an array of small records, whose fields leave no gap from one lane to the next.
Fields find_packed_record(const ThreadAccess& first, int64_t stride, const SmallPtrSetImpl<Instruction*>& taken) {
  int64_t count = short_stride(stride, first);
  if (count < 2) return {first};
  Fields fields = find_neighbours(first, count, taken, [&](int64_t distance) { return std::abs(distance) < stride; });
  return std::ssize(fields) == count && make_run(fields) ? fields : Fields{first};
}

/// Of a record that each lane has at an address of its own.
Fields find_scattered_record(const Plan& plan, const ThreadAccess& first, const SmallPtrSetImpl<Instruction*>& taken) {
  int64_t bytes = std::min({record_bytes(plan, first), kLargestRecordBytes, kMostFields * first.bytes()});
  for (int64_t count = bytes / first.bytes(); count >= 2; count--) {
    Fields fields = find_neighbours(
        first, count, taken, [&](int64_t distance) { return distance >= 0 && distance < count * first.bytes(); });
    if (std::ssize(fields) == count && make_run(fields)) return fields;
  }
  return {first};
}

}  // namespace

int64_t record_bytes(const Plan& plan, const ThreadAccess& first) {
  LanePattern pattern = plan.pattern(first.address());
  if (!pattern.is_varying()) return std::abs(pattern.stride);
  if (int64_t bytes = first.vector_bytes()) return bytes;
  // Overlapping loads are harmless, but those of a stencil are better made a tap at a time.
  bool is_apart = !may_be_consecutive(plan, first.address()) || is_scaled(plan, first.address(), kLargestRecordBytes);
  return first.is_load() && is_apart ? kLargestRecordBytes : 0;
}

AccessGroup find_group(const Plan& plan, Isa isa, const ThreadAccess& first,
                       const SmallPtrSetImpl<Instruction*>& taken) {
  const Layout& layout = plan.context.layout;
  LanePattern pattern = plan.pattern(first.address());
  if (first.space() == Space::Local || first.is_ordered() || leading_lanes(plan, first)) return {{first}};
  if (is_dense(pattern, first)) {
    Fields record = find_packed_record(first, pattern.stride, taken);
    bool leaves_gaps = first.is_store() && first.is_private() && record.size() == 1 && pattern.stride > first.bytes();
    if (!leaves_gaps) return {record};
  }
  if (layout.width < 4 || may_be_swizzled(plan, first, isa)) return {{first}};

  AccessGroup best{find_scattered_record(plan, first, taken)};
  // A lane's record takes a load of its address, its own access, and a share of the transposition.
  double least = 2.5 * layout.width / static_cast<double>(best.fields.size());
  Fields neighbours = find_neighbours(first, kMostFields, taken, [](int64_t) { return true; });
  for (size_t count = 1; count <= neighbours.size(); count *= 2) {
    ArrayRef<ThreadAccess> fields = ArrayRef(neighbours).take_front(count);
    std::optional<Cover> cover = find_cover(plan, isa, fields);
    if (!cover || cover->cost >= least) continue;
    // Stores of several classes could overlap, and would then be out of order.
    bool has_classes = cover->pieces.back().leader != 0;
    if (first.is_store() && count > 1 && has_classes && first.vector_bytes() < first.bytes() * std::ssize(fields))
      continue;
    least = cover->cost;
    best = {Fields(fields), std::move(cover)};
  }
  return best;
}

AccessGroup find_update_group(const Plan& plan, const ThreadAccess& first) {
  auto is_plain_sum = [](const ThreadAccess& access) {
    auto* update = dyn_cast<AtomicRMWInst>(access.instruction);
    return update && update->getOperation() == AtomicRMWInst::FAdd && update->use_empty() && access.bytes() >= 4 &&
           update->getOrdering() == AtomicOrdering::Monotonic;
  };
  AccessGroup group{{first}};
  LanePattern pattern = plan.pattern(first.address());
  bool is_apart = pattern.is_varying() || pattern.stride > first.bytes();
  if (!is_plain_sum(first) || !is_apart || !is_contained({Space::Global, Space::Shared}, first.space())) return group;
  Instruction* next = first.instruction->getNextNode();
  for (int seen = 0; next && seen < kWindow; next = next->getNextNode(), seen++) {
    if (!next->mayReadOrWriteMemory()) continue;
    auto field = ThreadAccess::of(*next);
    int64_t bytes = std::ssize(group.fields) * first.bytes();
    if (!field || bytes == kLargestRecordBytes || !is_plain_sum(*field) || field->type != first.type ||
        field->space() != first.space() ||
        split_constant(field->address()).first != split_constant(first.address()).first ||
        distance_between(first, *field) != bytes)
      break;
    group.fields.push_back(*field);
  }
  return group;
}

}  // namespace heddle::compiler::simd
