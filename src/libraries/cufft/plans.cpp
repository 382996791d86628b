// cuFFT's API. A plan finds its own working memory on either back end, so it asks the program for none.
#include <cufftXt.h>

#include <algorithm>
#include <map>
#include <optional>

#include "libraries/common/nvidia.h"
#include "libraries/cufft/transform.h"
#include "support/each_parameter.h"

namespace heddle::cufft {
namespace {

using libraries::hint;

const libraries::NvidiaLibrary& nvidia_cufft() {
  static const auto* library =
      new libraries::NvidiaLibrary("cuFFT", {"libcufft.so.12", "libcufft.so.11", "libcufft.so.10"});
  return *library;
}

/// Lives as long as any graph that captured it.
class NvidiaPlan {
 public:
  NvidiaPlan() = default;
  NvidiaPlan(const NvidiaPlan&) = delete;
  ~NvidiaPlan() {
    if (handle_ != CUFFT_PLAN_NULL) call("cufftDestroy", handle_);
  }

  int make(Request r) {
    if (int status = call("cufftCreate", &handle_)) return status;
    size_t work_bytes = 0;
    auto embedding = [&](Request::Layout& layout) { return r.has_layouts ? layout.embedding.data() : nullptr; };
    return call("cufftMakePlanMany64", handle_, r.rank, r.sizes.data(), embedding(r.in), r.in.stride, r.in.distance,
                embedding(r.out), r.out.stride, r.out.distance, r.type, r.batch, &work_bytes);
  }

  int execute(void* stream, void* in, void* out, int direction) {
    std::lock_guard lock(mutex_);
    int status = call("cufftSetStream", handle_, stream);
    return status ? status : call("cufftXtExec", handle_, in, out, direction);
  }

 private:
  template <class... Arguments>
  static int call(const char* symbol, Arguments... arguments) {
    return nvidia_cufft().call(symbol, CUFFT_NOT_SUPPORTED, {arguments...});
  }

  std::mutex mutex_;
  cufftHandle handle_ = CUFFT_PLAN_NULL;
};

struct Plan {
  cudaStream_t stream = nullptr;
  Request request;
  bool is_made = false;
  std::shared_ptr<NvidiaPlan> nvidia;  ///< Null on a CPU.
};

struct Plans {
  std::mutex mutex;
  std::map<cufftHandle, Plan> by_handle;
  cufftHandle last_handle = 0;
};

Plans& plans() {
  static auto* all = new Plans;
  return *all;
}

template <class Use>
cufftResult with_plan(cufftHandle handle, Use use) {
  std::lock_guard lock(plans().mutex);
  auto entry = plans().by_handle.find(handle);
  if (entry == plans().by_handle.end()) return CUFFT_INVALID_PLAN;
  use(entry->second);
  return CUFFT_SUCCESS;
}

std::optional<Plan> copy_of(cufftHandle handle) {
  std::optional<Plan> copy;
  with_plan(handle, [&](const Plan& plan) { copy = plan; });
  return copy;
}

template <class T>
cufftResult give(T* out, T value) {
  if (!out) return CUFFT_INVALID_VALUE;
  *out = value;
  return CUFFT_SUCCESS;
}

Request request_1d(int nx, cufftType type, int batch) { return {1, {nx}, type, batch}; }
Request request_2d(int nx, int ny, cufftType type) { return {2, {nx, ny}, type}; }
Request request_3d(int nx, int ny, int nz, cufftType type) { return {3, {nx, ny, nz}, type}; }

template <class Int>
Request request_many(int rank, const Int* sizes, const Int* in_embedding, Int in_stride, Int in_distance,
                     const Int* out_embedding, Int out_stride, Int out_distance, cufftType type, Int batch) {
  Request request{sizes ? rank : 0, {}, type, batch, in_embedding && out_embedding};
  if (request.rank < 1 || request.rank > 3) return request;
  std::copy_n(sizes, rank, request.sizes.begin());
  if (!request.has_layouts) return request;
  request.in = {{}, in_stride, in_distance};
  request.out = {{}, out_stride, out_distance};
  std::copy_n(in_embedding, rank, request.in.embedding.begin());
  std::copy_n(out_embedding, rank, request.out.embedding.begin());
  return request;
}

cufftResult refuse(cufftResult result, const std::string& reason) {
  hint("a cuFFT plan was refused: " + reason);
  return result;
}

cufftResult check(const Request& request) {
  constexpr double kMostElements = 0x1p48;
  if (!request.is_from_real() && !request.is_to_real() && request.type != CUFFT_C2C && request.type != CUFFT_Z2Z)
    return refuse(CUFFT_INVALID_TYPE, std::to_string(request.type) + " is no type of transform");
  if (request.rank < 1 || request.rank > 3) return refuse(CUFFT_INVALID_VALUE, "it must have 1, 2 or 3 sizes");
  if (request.batch < 1) return refuse(CUFFT_INVALID_SIZE, "its batch is " + std::to_string(request.batch));
  auto elements = double(request.batch);
  for (int dimension = 0; dimension < request.rank; ++dimension) {
    if (request.sizes[dimension] < 1)
      return refuse(CUFFT_INVALID_SIZE, "one of its sizes is " + std::to_string(request.sizes[dimension]));
    elements *= double(request.sizes[dimension]);
  }
  for (const Request::Layout* layout : {&request.in, &request.out}) {
    if (!request.has_layouts) break;
    if (layout->stride < 1 || layout->distance < 1)
      return refuse(CUFFT_INVALID_VALUE, "its strides and distances must be at least 1");
    auto reach = double(layout->stride) * double(request.sizes[0]);
    for (int dimension = 1; dimension < request.rank; ++dimension) {
      if (layout->embedding[dimension] < 1) return refuse(CUFFT_INVALID_VALUE, "an embedding must be at least 1");
      reach *= double(std::max(layout->embedding[dimension], request.sizes[dimension]));
    }
    elements = std::max(elements, reach + double(layout->distance) * double(request.batch));
  }
  return elements <= kMostElements ? CUFFT_SUCCESS : refuse(CUFFT_INVALID_SIZE, "no memory is large enough for it");
}

cufftResult check_room_on_cpu(const Request& request) {
  // A length's tables take a few times the memory of a line, and must not wake the out-of-memory killer.
  constexpr size_t kTableBytesPerElement = 4 * sizeof(cufftDoubleComplex);
  size_t free = 0, total = 0;
  cudaMemGetInfo(&free, &total);
  return size_t(std::ranges::max(request.sizes)) > total / kTableBytesPerElement ? CUFFT_ALLOC_FAILED : CUFFT_SUCCESS;
}

cufftResult make_for_gpu(Plan& plan) {
  if (!nvidia_cufft().is_present()) return CUFFT_SETUP_FAILED;
  plan.nvidia = std::make_shared<NvidiaPlan>();
  return cufftResult(plan.nvidia->make(plan.request));
}

cufftResult make_plan(cufftHandle handle, const Request& request, size_t* work_bytes) {
  std::optional<Plan> plan = copy_of(handle);
  if (!plan || plan->is_made) return CUFFT_INVALID_PLAN;
  if (cufftResult result = check(request)) return result;
  plan->request = request;
  bool is_gpu = false;
  if (__heddleEnterDevice(&is_gpu) != cudaSuccess) return CUFFT_SETUP_FAILED;
  if (cufftResult result = is_gpu ? make_for_gpu(*plan) : check_room_on_cpu(request)) return result;
  plan->is_made = true;
  if (work_bytes) *work_bytes = 0;
  return with_plan(handle, [&](Plan& stored) { stored = *plan; });
}

cufftResult create_plan(cufftHandle* handle, const Request& request) {
  if (cufftResult result = cufftCreate(handle)) return result;
  cufftResult result = make_plan(*handle, request, nullptr);
  if (result != CUFFT_SUCCESS) cufftDestroy(std::exchange(*handle, CUFFT_PLAN_NULL));
  return result;
}

cufftResult estimate(const Request& request, size_t* work_bytes) {
  cufftResult result = check(request);
  return result ? result : give(work_bytes, size_t{0});
}

/// With no `type`, the plan may be of any.
cufftResult execute(const char* function, cufftHandle handle, std::optional<cufftType> type, void* in, void* out,
                    int direction) {
  std::optional<Plan> plan = copy_of(handle);
  if (!plan || !plan->is_made) return CUFFT_INVALID_PLAN;
  const Request& request = plan->request;
  auto wrong = [&](const char* reason) {
    hint(std::string(function) + " was refused: " + reason);
    return CUFFT_INVALID_VALUE;
  };
  if (type && *type != request.type) return wrong("the plan was made for another type of transform");
  if (!in || !out) return wrong("a pointer to its data is null");
  if (request.is_from_real() || request.is_to_real()) direction = request.is_to_real() ? CUFFT_INVERSE : CUFFT_FORWARD;
  if (direction != CUFFT_FORWARD && direction != CUFFT_INVERSE)
    return wrong("the direction must be CUFFT_FORWARD or CUFFT_INVERSE");
  if (plan->nvidia)
    return cufftResult(libraries::issue_on_gpu(
        plan->stream, CUFFT_EXEC_FAILED,
        [&](void* stream) { return plan->nvidia->execute(stream, in, out, direction); }, plan->nvidia));
  uintptr_t alignment = request.is_double() ? sizeof(cufftDoubleComplex) : sizeof(cufftComplex);
  if ((reinterpret_cast<uintptr_t>(in) | reinterpret_cast<uintptr_t>(out)) % alignment)
    return wrong("even real data must be aligned as complex numbers are");
  cudaError_t error = libraries::submit_to_cpu(function, plan->stream, [=](libraries::Cpu& cpu) {
    transform(cpu, request, in, out, direction == CUFFT_INVERSE);
  });
  return error == cudaSuccess ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

std::optional<cufftType> type_between(cudaDataType in, cudaDataType out) {
  if (in == CUDA_C_32F && out == CUDA_C_32F) return CUFFT_C2C;
  if (in == CUDA_R_32F && out == CUDA_C_32F) return CUFFT_R2C;
  if (in == CUDA_C_32F && out == CUDA_R_32F) return CUFFT_C2R;
  if (in == CUDA_C_64F && out == CUDA_C_64F) return CUFFT_Z2Z;
  if (in == CUDA_R_64F && out == CUDA_C_64F) return CUFFT_D2Z;
  if (in == CUDA_C_64F && out == CUDA_R_64F) return CUFFT_Z2D;
  return std::nullopt;
}

cufftResult by_data_types(decltype(&cufftMakePlanMany64) untyped, cufftHandle plan, int rank, long long* n,
                          long long* inembed, long long istride, long long idist, cudaDataType inputtype,
                          long long* onembed, long long ostride, long long odist, cudaDataType outputtype,
                          long long batch, size_t* workSize, cudaDataType) {
  std::optional<cufftType> type = type_between(inputtype, outputtype);
  if (!type) return refuse(CUFFT_NOT_SUPPORTED, "its types must be both of 32 or both of 64 bits, and one complex");
  return untyped(plan, rank, n, inembed, istride, idist, onembed, ostride, odist, *type, batch, workSize);
}

}  // namespace

extern "C" {

cufftResult cufftCreate(cufftHandle* plan) {
  if (!plan) return CUFFT_INVALID_VALUE;
  std::lock_guard lock(plans().mutex);
  return give(plan, plans().by_handle.try_emplace(++plans().last_handle).first->first);
}

cufftResult cufftDestroy(cufftHandle plan) {
  std::optional<Plan> last_copy = copy_of(plan);  // Outlives the lock, since NVIDIA's library may wait.
  std::lock_guard lock(plans().mutex);
  return plans().by_handle.erase(plan) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return with_plan(plan, [&](Plan& found) { found.stream = stream; });
}
cufftResult cufftSetAutoAllocation(cufftHandle plan, int) { return copy_of(plan) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN; }
cufftResult cufftSetWorkArea(cufftHandle plan, void*) { return copy_of(plan) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN; }
cufftResult cufftGetSize(cufftHandle plan, size_t* workSize) {
  return copy_of(plan) ? give(workSize, size_t{0}) : CUFFT_INVALID_PLAN;
}

cufftResult cufftGetVersion(int* version) { return give(version, CUFFT_VERSION); }

cufftResult cufftGetProperty(libraryPropertyType type, int* value) {
  constexpr int kParts[] = {CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH};
  return unsigned(type) <= PATCH_LEVEL ? give(value, kParts[type]) : CUFFT_INVALID_TYPE;
}

// `count` is the number of parameters that describe the transform.
#define HEDDLE_PLANS(shape, request, count)                                                              \
  cufftResult cufftPlan##shape(cufftHandle* plan, HEDDLE_PARAMETERS(::cufftEstimate##shape, count)) {    \
    return create_plan(plan, request(HEDDLE_ARGUMENTS(count)));                                          \
  }                                                                                                      \
  cufftResult cufftMakePlan##shape(cufftHandle plan, HEDDLE_PARAMETERS(::cufftEstimate##shape, count),   \
                                   size_t* workSize) {                                                   \
    return make_plan(plan, request(HEDDLE_ARGUMENTS(count)), workSize);                                  \
  }                                                                                                      \
  cufftResult cufftGetSize##shape(cufftHandle plan, HEDDLE_PARAMETERS(::cufftEstimate##shape, count),    \
                                  size_t* workSize) {                                                    \
    return copy_of(plan) ? estimate(request(HEDDLE_ARGUMENTS(count)), workSize) : CUFFT_INVALID_PLAN;    \
  }                                                                                                      \
  cufftResult cufftEstimate##shape(HEDDLE_PARAMETERS(::cufftEstimate##shape, count), size_t* workSize) { \
    return estimate(request(HEDDLE_ARGUMENTS(count)), workSize);                                         \
  }
HEDDLE_PLANS(1d, request_1d, 3)
HEDDLE_PLANS(2d, request_2d, 3)
HEDDLE_PLANS(3d, request_3d, 4)
HEDDLE_PLANS(Many, request_many, 10)

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                                long long idist, long long* onembed, long long ostride, long long odist, cufftType type,
                                long long batch, size_t* workSize) {
  return make_plan(plan, request_many(rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch),
                   workSize);
}

cufftResult cufftGetSizeMany64(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                               long long idist, long long* onembed, long long ostride, long long odist, cufftType type,
                               long long batch, size_t* workSize) {
  if (!copy_of(plan)) return CUFFT_INVALID_PLAN;
  return estimate(request_many(rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch), workSize);
}

cufftResult cufftXtMakePlanMany(HEDDLE_PARAMETERS(::cufftXtMakePlanMany, 14)) {
  return by_data_types(cufftMakePlanMany64, HEDDLE_ARGUMENTS(14));
}
cufftResult cufftXtGetSizeMany(HEDDLE_PARAMETERS(::cufftXtGetSizeMany, 14)) {
  return by_data_types(cufftGetSizeMany64, HEDDLE_ARGUMENTS(14));
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* idata, cufftComplex* odata, int direction) {
  return execute(__func__, plan, CUFFT_C2C, idata, odata, direction);
}
cufftResult cufftExecR2C(cufftHandle plan, cufftReal* idata, cufftComplex* odata) {
  return execute(__func__, plan, CUFFT_R2C, idata, odata, CUFFT_FORWARD);
}
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* idata, cufftReal* odata) {
  return execute(__func__, plan, CUFFT_C2R, idata, odata, CUFFT_INVERSE);
}
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* idata, cufftDoubleComplex* odata, int direction) {
  return execute(__func__, plan, CUFFT_Z2Z, idata, odata, direction);
}
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* idata, cufftDoubleComplex* odata) {
  return execute(__func__, plan, CUFFT_D2Z, idata, odata, CUFFT_FORWARD);
}
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* idata, cufftDoubleReal* odata) {
  return execute(__func__, plan, CUFFT_Z2D, idata, odata, CUFFT_INVERSE);
}
cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction) {
  return execute(__func__, plan, std::nullopt, input, output, direction);
}

}  // extern "C"
}  // namespace heddle::cufft
