// The driver API: linking. What comes out is not a cubin but a container of one PTX module.
#include <algorithm>

#include "ptx/link.h"
#include "ptx/parser.h"
#include "runtime/driver_api/driver_call.h"
#include "runtime/driver_api/driver_state.h"
#include "runtime/driver_api/images.h"

namespace heddle::runtime {

struct Link {
  JitOptions logs;
  std::vector<ptx::LinkInput> inputs;
  backend::Device* device = nullptr;
  std::string home;
  bool debug = false;
  bool has_archive = false;
  std::string image;
};

namespace {

constexpr std::string_view kArchiveMagic = "!<arch>\n";

/// The grid barrier of NVIDIA's device runtime, which Numba calls. The first block adds enough to flip the top bit.
constexpr char kGridBarrier[] = R"(.version 6.4
.target sm_70
.address_size 64
.global .align 4 .u32 __heddle_grid_barrier;
.weak .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope) {
  st.param.b64 [handle], 1;
  ret;
}
.weak .func (.param .b32 status) cudaCGSynchronize(.param .b64 handle, .param .b32 flags) {
  .reg .pred %p; .reg .b32 %a, %b, %blocks, %before;
  bar.sync 0;
  mov.u32 %a, %tid.x; mov.u32 %b, %tid.y; or.b32 %a, %a, %b; mov.u32 %b, %tid.z; or.b32 %a, %a, %b;
  setp.ne.u32 %p, %a, 0;
  @%p bra done;
  mov.u32 %blocks, %nctaid.x; mov.u32 %b, %nctaid.y; mul.lo.u32 %blocks, %blocks, %b;
  mov.u32 %b, %nctaid.z; mul.lo.u32 %blocks, %blocks, %b;
  mov.u32 %a, %ctaid.x; mov.u32 %b, %ctaid.y; or.b32 %a, %a, %b; mov.u32 %b, %ctaid.z; or.b32 %a, %a, %b;
  setp.eq.u32 %p, %a, 0;
  sub.u32 %b, 0x80000001, %blocks;
  selp.u32 %b, %b, 1, %p;
  membar.gl;
  atom.global.add.u32 %before, [__heddle_grid_barrier], %b;
wait:
  ld.volatile.global.u32 %a, [__heddle_grid_barrier];
  xor.b32 %a, %a, %before;
  setp.ge.s32 %p, %a, 0;
  @%p bra wait;
  membar.gl;
done:
  bar.sync 0;
  st.param.b32 [status], 0;
  ret;
})";

Status add_input(Link& link, CUjitInputType type, std::string_view bytes, const char* name) {
  HEDDLE_TRY(require(unsigned(type) < CU_JIT_NUM_INPUT_TYPES));
  std::string label = name && *name ? name : "input " + std::to_string(link.inputs.size() + 1);
  // Programs add libcudadevrt.a as a habit, and the loader has what it defines. Any other shows as a missing symbol.
  if (type == CU_JIT_INPUT_LIBRARY && bytes.starts_with(kArchiveMagic)) return store(&link.has_archive, true);
  if (type == CU_JIT_INPUT_OBJECT || type == CU_JIT_INPUT_LIBRARY || type == CU_JIT_INPUT_NVVM)
    return refuse(cudaErrorNotSupported,
                  "cannot link `" + label + "`: Heddle links only PTX at run time; build it with -ptx -rdc=true");
  HEDDLE_ASSIGN(image::Image image, with_cuda_error(image::read_image(bytes)));
  HEDDLE_ASSIGN(const image::Code* code, choose_code(image, link.device));
  if (link.home.empty()) link.home = image.home;
  link.debug |= image.debug;
  Result<ptx::Module> parsed = ptx::parse_declarations(code->text);
  if (!parsed.ok()) return refuse(cudaErrorInvalidPtx, "cannot link `" + label + "`: " + parsed.status().message());
  link.inputs.push_back({label, code->text});
  return {};
}

Status complete(Link& link) {
  if (link.inputs.empty()) return refuse(cudaErrorNoKernelImageForDevice, "cuLinkComplete was given no PTX to link");
  auto needs_barrier = [](const ptx::LinkInput& input) { return input.text.find("cudaCG") != std::string::npos; };
  if (std::ranges::any_of(link.inputs, needs_barrier)) link.inputs.push_back({"libcudadevrt.a", kGridBarrier});
  Result<std::string> ptx = ptx::link(link.inputs);
  if (!ptx.ok()) {
    return refuse(cudaErrorInvalidPtx,
                  "cannot link: " + ptx.status().message() +
                      (link.has_archive ? "; static libraries are not read, so add their PTX" : ""));
  }
  link.image = image::write_image(image::image_of_ptx(std::move(*ptx), link.home, link.debug));
  return {};
}

template <class Lambda>
CUresult on_link(CUlinkState handle, Lambda body) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(auto link, DriverState::of(call).links.find(handle));
    return link->logs.report(body(*link));
  });
}

}  // namespace

extern "C" {

CUresult cuLinkCreate(unsigned numOptions, CUjit_option* options, void** optionValues, CUlinkState* state) {
  return with_devices([&](Call& call) {
    HEDDLE_TRY(require(state));
    HEDDLE_ASSIGN(JitOptions logs, JitOptions::read(numOptions, options, optionValues));
    return store(state,
                 DriverState::of(call).links.add(std::make_shared<Link>(Link{logs, {}, likely_device(call)}), nullptr));
  });
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void* data, size_t bytes, const char* name,
                       unsigned numOptions, CUjit_option* options, void** optionValues) {
  return on_link(state, [&](Link& link) {
    HEDDLE_TRY(require(data && bytes));
    HEDDLE_ASSIGN(JitOptions logs, JitOptions::read(numOptions, options, optionValues));
    return logs.report(add_input(link, type, {static_cast<const char*>(data), bytes}, name));
  });
}

CUresult cuLinkAddFile(CUlinkState state, CUjitInputType type, const char* path, unsigned numOptions,
                       CUjit_option* options, void** optionValues) {
  return on_link(state, [&](Link& link) {
    HEDDLE_ASSIGN(JitOptions logs, JitOptions::read(numOptions, options, optionValues));
    HEDDLE_ASSIGN(std::string bytes, read_named_file(path));
    return logs.report(add_input(link, type, bytes, path));
  });
}

CUresult cuLinkComplete(CUlinkState state, void** image, size_t* bytes) {
  return on_link(state, [&](Link& link) {
    HEDDLE_TRY(complete(link));
    store_if_wanted(bytes, link.image.size());
    return store(image, link.image.data());
  });
}

CUresult cuLinkDestroy(CUlinkState state) {
  return with_devices([&](Call& call) { return DriverState::of(call).links.remove(state); });
}

}  // extern "C"
}  // namespace heddle::runtime
