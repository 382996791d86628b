// `cp.async.bulk` and `cp.reduce.async.bulk`, with or without a tensor map. The engine makes each copy at once, and the
// thread then tells the mbarrier, if there is one.
#include "abi/tensor_map.h"
#include "compiler/lower/site.h"

namespace heddle::compiler::lower {
namespace {

using abi::CopyKind;

bool ends_on_mbarrier(const LoweringSite& site) { return !site.has("bulk_group"); }

Val operation_of(LoweringSite& site) {
  int reduction = site.form.choice({"add", "min", "max", "inc", "dec", "and", "or", "xor"});
  if (reduction >= 0) return site.emitter.word(uint32_t(CopyKind::Add) + reduction);
  return site.emitter.word(uint32_t(ends_on_mbarrier(site) ? CopyKind::Load : CopyKind::Store));
}

abi::TensorElement element_of(const LoweringSite& site) {
  using enum abi::TensorElement;
  switch (site.type()) {
    case Type::S32: return S32;
    case Type::B64:
    case Type::U64: return U64;
    case Type::S64: return S64;
    case Type::F16: return F16;
    case Type::BF16: return Bf16;
    case Type::F32: return F32;  // An H200 keeps subnormals here, though PTX says that it flushes them.
    case Type::F64: return F64;
    default: return U32;
  }
}

/// Calls `copy(destination)`, which gives the bytes that it moved, for operand 0 or for its place in each block that a
/// multicast names. `peers` is the position of that mask.
void deliver(LoweringSite& site, size_t mbarrier, size_t peers, const std::function<Val(Val)>& copy) {
  Emitter& emitter = site.emitter;
  MemoryRef to = site.locate(0, Space::Shared), barrier = site.locate(mbarrier, Space::Shared);
  if (!site.has("multicast::cluster")) return complete_bytes(site, barrier, copy(site.generic_address(to)));

  emitter.mark_module(kSpansClusterMetadata);
  MemoryRef left{Space::Local, emitter.integer(64, 0), emitter.slot(sizeof(uint32_t))};
  emitter.store(left, site.read(site.operand(peers), Type::B16).resize(32));
  Block test = emitter.new_block(), body = emitter.new_block(), done = emitter.new_block();
  emitter.continue_in(test);
  Val ranks = emitter.load(left, 32);
  emitter.branch(equal(ranks, 0), done, body);
  emitter.continue_in(body);
  emitter.store(left, ranks & (ranks - 1));
  Val rank = leading_zeros(reversed_bits(ranks));
  Val distance = ((rank - cluster_rank(site.frame)) << abi::kPeerDistanceBits).resize(64);
  for (MemoryRef* place : {&to, &barrier}) place->address = (place->address & (abi::kPeerDistance - 1)) + distance;
  complete_bytes(site, barrier, copy(site.generic_address(to)));
  emitter.jump(test);
  emitter.continue_in(done);
}

/// The address of the map and the coordinates, from `[map, {x, y}]`.
std::pair<Val, std::vector<Val>> read_box(LoweringSite& site, size_t index, size_t rank) {
  const Operand& brackets = site.operand(index);
  if (brackets.kind != Operand::Kind::Address || brackets.elements.size() != 2) {
    site.fail("operand " + std::to_string(index + 1) + " must be a tensor map and coordinates, in brackets");
    return {site.emitter.integer(64, 0), {}};
  }
  Val map = site.read(brackets.elements[0], Type::U64) + brackets.value;
  return {map, site.read_vector(brackets.elements[1], rank, Type::S32)};
}

}  // namespace

void bulk_copy(LoweringSite& site) {
  site.require_cooperation();
  bool loads = ends_on_mbarrier(site) && site.has("global");
  Val from = site.generic_address(site.locate(1, loads ? Space::Global : Space::Shared)), bytes = site.in(2);
  auto copy = [&](Val to) {
    Val element = site.emitter.word(uint32_t(element_of(site)));
    return site.emitter
        .service(abi::Service::BulkCopy,
                 {to, from, bytes, operation_of(site), element, site.emitter.word(ends_on_mbarrier(site))})
        .resize(32);
  };
  if (ends_on_mbarrier(site)) return deliver(site, 3, 4, copy);
  copy(site.locate(0, Space::Global).address);
}

void tensor_copy(LoweringSite& site) {
  site.require_cooperation();
  Emitter& emitter = site.emitter;
  size_t rank = 1 + site.form.choice({"1d", "2d", "3d", "4d", "5d"});
  bool is_im2col = site.has("im2col") || site.has("im2col_no_offs");
  if (is_im2col && rank < 3) return site.fail("im2col needs three dimensions or more");
  auto [map, coordinates] = read_box(site, ends_on_mbarrier(site) ? 1 : 0, rank);
  Val offsets = emitter.integer(64, 0);
  if (site.has("im2col")) {
    std::vector<Val> given = site.read_vector(site.operand(3), rank - 2, Type::U16);
    for (size_t i = 0; i < given.size(); ++i) offsets = given[i].resize(64) << 16 * i | offsets;
  }
  // A GPU cannot read a map from a thread's or a block's own memory, any more than from a null pointer.
  Val is_private = emitter.primitive(Primitive::IsLocal, {map});
  is_private = is_private | emitter.primitive(Primitive::IsShared, {map});
  Val readable_map = select(is_private, 0, map);
  auto copy = [&](Val tile) {
    std::vector<Val> arguments = {readable_map, tile, operation_of(site), emitter.word(rank), emitter.word(is_im2col),
                                  offsets};
    arguments.insert(arguments.end(), coordinates.begin(), coordinates.end());
    return emitter.service(abi::Service::TensorCopy, arguments).resize(32);
  };
  if (ends_on_mbarrier(site)) return deliver(site, 2, site.has("im2col") ? 4 : 3, copy);
  copy(site.generic_address(site.locate(1, Space::Shared)));
}

}  // namespace heddle::compiler::lower
