#include "compiler/lower/site.h"
#include "support/gpu_models.h"

namespace heddle::compiler::lower {

std::optional<Val> special_register(Frame& frame, std::string_view name) {
  static constexpr std::pair<std::string_view, Special> kDirect[] = {
      {"%tid.x", Special::ThreadX},
      {"%tid.y", Special::ThreadY},
      {"%tid.z", Special::ThreadZ},
      {"%ntid.x", Special::BlockDimX},
      {"%ntid.y", Special::BlockDimY},
      {"%ntid.z", Special::BlockDimZ},
      {"%ctaid.x", Special::BlockX},
      {"%ctaid.y", Special::BlockY},
      {"%ctaid.z", Special::BlockZ},
      {"%nctaid.x", Special::GridDimX},
      {"%nctaid.y", Special::GridDimY},
      {"%nctaid.z", Special::GridDimZ},
      {"%laneid", Special::Lane},
      {"%warpid", Special::Warp},
      {"%smid", Special::SmId},
      {"%nsmid", Special::SmCount},
      {"%dynamic_smem_size", Special::DynamicSharedBytes}};
  constexpr uint32_t kWarpSlots = 64;
  Emitter& emitter = frame.emitter;
  for (auto [spelling, special] : kDirect)
    if (name == spelling) return emitter.special(special);
  if (name == "%tid.w" || name == "%ntid.w" || name == "%ctaid.w" || name == "%nctaid.w") return emitter.word(0);
  if (name.find("cluster") != std::string_view::npos) return cluster_register(frame, name);
  if (name == "%nwarpid") return emitter.word(kWarpSlots);
  // Where nvcc's cooperative groups find the counter of a grid's barrier.
  if ((name == "%envreg1" || name == "%envreg2") && frame.program.options.abi_version >= 2)
    return emitter.special(name == "%envreg1" ? Special::GridWorkspaceHigh : Special::GridWorkspaceLow);
  if (name == "%gridid") return emitter.primitive(Primitive::GridId);
  if (name == "%total_smem_size" || name == "%aggr_smem_size") {
    const models::Architecture& gpu = models::architecture(models::kNewestOnCpu);  // Those from 8.0 on agree.
    Val used = emitter.special(Special::DynamicSharedBytes) + frame.program.kernel.static_shared_bytes;
    if (name == "%aggr_smem_size") return used + gpu.reserved_shared_bytes;
    return (used + (gpu.shared_granule - 1)) & ~(gpu.shared_granule - 1);
  }
  if (name.starts_with("%clock") || name.starts_with("%globaltimer")) {
    Val time = emitter.service(name.starts_with("%clock") ? abi::Service::Clock : abi::Service::GlobalTimer).resize(64);
    return name.ends_with("_hi") ? time >> 32 : time;
  }
  if (!name.starts_with("%lanemask_")) return std::nullopt;
  Val lane = emitter.special(Special::Lane) & 31;
  if (name.ends_with("_eq")) return 1 << lane;
  Val above = (name.ends_with("_ge") || name.ends_with("_lt") ? -1 : -2) << lane;
  return name.ends_with("_ge") || name.ends_with("_gt") ? above : ~above;
}

}  // namespace heddle::compiler::lower
