// A block's place in its cluster, the cluster's barrier, and the shared memory of its other blocks.
#include "compiler/lower/site.h"

namespace heddle::compiler::lower {
namespace {

Val along(Frame& frame, Special x, unsigned axis) { return frame.emitter.special(Special(uint32_t(x) + axis)); }

/// Never 0, which `max` tells LLVM, so that a division by it may be made ahead of a branch.
Val size_along(Frame& frame, unsigned axis) {
  uint32_t required = frame.program.kernel.required_cluster[axis];
  return required ? frame.emitter.word(required) : max(along(frame, Special::ClusterDimX, axis), 1);
}

Val place_along(Frame& frame, unsigned axis) {
  Val block = along(frame, Special::BlockX, axis);
  return block % size_along(frame, axis);
}

Val cluster_blocks(Frame& frame) {
  Val blocks = size_along(frame, 0);
  for (unsigned axis : {1, 2}) blocks = blocks * size_along(frame, axis);
  return blocks;
}

/// The generic address of the shared memory of rank 0.
Val cluster_window(LoweringSite& site) { return site.shared_offset(site.emitter.primitive(Primitive::SharedWindow)); }

/// Operand 1, as a `.shared::cluster` address.
Val cluster_address(LoweringSite& site) {
  site.require_cooperation();
  site.emitter.mark_module(kSpansClusterMetadata);
  Val address = site.in(1).resize(64);
  return site.has("shared::cluster") ? address : address - cluster_window(site);
}

}  // namespace

Val cluster_rank(Frame& frame) {
  Val rank = place_along(frame, 2);
  for (unsigned axis : {1, 0}) {
    rank = rank * size_along(frame, axis);
    rank = rank + place_along(frame, axis);
  }
  return rank;
}

std::optional<Val> cluster_register(Frame& frame, std::string_view name) {
  if (!frame.program.options.has_cooperation()) return std::nullopt;
  if (name == "%is_explicit_cluster") return frame.emitter.special(Special::IsExplicitCluster);
  if (name == "%cluster_ctarank") return cluster_rank(frame);
  if (name == "%cluster_nctarank") return cluster_blocks(frame);
  size_t axis = std::string_view("xyzw").find(name.back());
  if (axis == std::string_view::npos || name[name.size() - 2] != '.') return std::nullopt;
  if (axis == 3) return frame.emitter.word(0);
  name.remove_suffix(2);
  if (name == "%cluster_ctaid") return place_along(frame, axis);
  Val size = size_along(frame, axis);
  if (name == "%cluster_nctaid") return size;
  if (name == "%clusterid") return along(frame, Special::BlockX, axis) / size;
  if (name == "%nclusterid") return along(frame, Special::GridDimX, axis) / size;
  return std::nullopt;
}

// With no `mapa` in the kernel, an address can lead only to its own block.
Val is_in_cluster(LoweringSite& site, Val address) {
  if (!site.frame.program.has_cluster_addresses) return site.emitter.primitive(Primitive::IsShared, {address});
  Val rank = (address - cluster_window(site)) >> abi::kPeerDistanceBits;
  return rank < cluster_blocks(site.frame).resize(64);
}

void map_to_peer(LoweringSite& site) {
  Val address = cluster_address(site) & (abi::kPeerDistance - 1);
  address = address + (site.in(2) << abi::kPeerDistanceBits).resize(64);
  site.out((site.has("shared::cluster") ? address : address + cluster_window(site)).resize(site.width()));
}

void rank_of_address(LoweringSite& site) { site.out(cluster_address(site).resize(32) >> abi::kPeerDistanceBits); }

void cluster_barrier(LoweringSite& site) {
  site.require_cooperation();
  site.emitter.mark_module(kSpansClusterMetadata);
  site.emitter.primitive(site.has("arrive") ? Primitive::BarrierArrive : Primitive::Barrier,
                         {site.emitter.word(abi::kClusterBarrier)});
}

void store_async(LoweringSite& site) {
  store(site);
  complete_bytes(site, site.locate(2, site.named_space()), site.emitter.word(site.effect().bytes));
}

void reduce_async(LoweringSite& site) {
  atomic(site);
  complete_bytes(site, site.locate(2, site.named_space()), site.emitter.word(site.effect().bytes));
}

}  // namespace heddle::compiler::lower
