// cuBLASLt's API. Descriptors are Heddle's own; on a GPU, each product copies them into NVIDIA's.
#include "libraries/cublas/lt.h"

struct cublasLtContext {};
struct cublasLtMatmulDescOpaque : heddle::cublas::Descriptor {};
struct cublasLtMatrixLayoutOpaque : heddle::cublas::Descriptor {};
struct cublasLtMatmulPreferenceOpaque : heddle::cublas::Descriptor {};

namespace heddle::cublas {
namespace {

constexpr size_t kNarrow = sizeof(int32_t), kWide = sizeof(int64_t);

const libraries::NvidiaLibrary& nvidia_lt() {
  static const auto* library = new libraries::NvidiaLibrary("cuBLASLt", {"libcublasLt.so.13", "libcublasLt.so.12"});
  return *library;
}

template <class... Arguments>
int call_nvidia(const std::string& symbol, Arguments... arguments) {
  return nvidia_lt().call(symbol.c_str(), CUBLAS_STATUS_NOT_SUPPORTED, arguments...);
}

/// One for each device, for good: a program may pass a cuBLAS handle for cuBLASLt's, so that cannot hold it.
void* nvidia_handle() {
  static std::mutex mutex;
  static auto& handles = *new std::map<int, void*>;
  int device = 0;
  cudaGetDevice(&device);
  std::lock_guard lock(mutex);
  if (!handles[device]) call_nvidia("cublasLtCreate", &handles[device]);
  return handles[device];
}

/// NVIDIA's copy of a descriptor. The first failure is left in `status`.
class NvidiaDescriptor {
 public:
  template <class... Arguments>
  NvidiaDescriptor(int& status, const char* kind, const Descriptor& ours, Arguments... arguments) : kind_(kind) {
    if (!status) status = call_nvidia(kind_ + "Create", &handle, arguments...);
    for (const auto& [name, attribute] : ours.attributes)
      if (!status && attribute.was_set)
        status = call_nvidia(kind_ + "SetAttribute", handle, name, &attribute.value, attribute.bytes);
  }
  NvidiaDescriptor(const NvidiaDescriptor&) = delete;
  ~NvidiaDescriptor() {
    if (handle) call_nvidia(kind_ + "Destroy", handle);
  }

  void* handle = nullptr;

 private:
  std::string kind_;
};

int issue_on_gpu(const Matmul& p, void* handle, void* workspace, size_t workspace_bytes, void* stream) {
  int status = CUBLAS_STATUS_SUCCESS;
  auto layout = [&](const Descriptor& ours) {
    return NvidiaDescriptor(status, "cublasLtMatrixLayout", ours, int(ours[CUBLASLT_MATRIX_LAYOUT_TYPE]),
                            ours[CUBLASLT_MATRIX_LAYOUT_ROWS], ours[CUBLASLT_MATRIX_LAYOUT_COLS],
                            ours[CUBLASLT_MATRIX_LAYOUT_LD]);
  };
  NvidiaDescriptor how(status, "cublasLtMatmulDesc", p.how, int(p.how[CUBLASLT_MATMUL_DESC_COMPUTE_TYPE]),
                       int(p.how[CUBLASLT_MATMUL_DESC_SCALE_TYPE]));
  NvidiaDescriptor a = layout(p.a.layout), b = layout(p.b.layout), c = layout(p.c.layout), d = layout(p.d.layout);
  if (status) return status;
  const void* let_it_choose = nullptr;
  return call_nvidia("cublasLtMatmul", handle, how.handle, p.alpha.raw(), p.a.first, a.handle, p.b.first, b.handle,
                     p.beta.raw(), p.c.first, c.handle, p.d.first, d.handle, let_it_choose, workspace, workspace_bytes,
                     stream);
}

bool enter(bool& is_gpu) {
  return __heddleEnterDevice(&is_gpu) == cudaSuccess && (is_gpu ? nvidia_lt().is_present() : load_openblas());
}

template <class Opaque>
cublasStatus_t create(Opaque** out, std::map<int, Descriptor::Attribute> attributes) {
  if (!out) return CUBLAS_STATUS_INVALID_VALUE;
  *out = new Opaque{{std::move(attributes)}};
  return CUBLAS_STATUS_SUCCESS;
}

Descriptor::Attribute* find_attribute(Descriptor* descriptor, int name) {
  return descriptor && descriptor->attributes.contains(name) ? &descriptor->attributes[name] : nullptr;
}

cublasStatus_t set(Descriptor::Attribute* attribute, const void* value, size_t bytes) {
  if (!attribute || !value || bytes != attribute->bytes) return CUBLAS_STATUS_INVALID_VALUE;
  std::memcpy(&attribute->value, value, bytes);
  if (bytes == kNarrow) attribute->value = int32_t(attribute->value);
  attribute->was_set = true;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t get(const Descriptor::Attribute* attribute, void* value, size_t bytes, size_t* written) {
  if (!attribute || (bytes ? !value || bytes != attribute->bytes : !written)) return CUBLAS_STATUS_INVALID_VALUE;
  if (bytes) std::memcpy(value, &attribute->value, bytes);
  if (written) *written = attribute->bytes;
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  bool is_gpu = false;
  if (!handle) return CUBLAS_STATUS_INVALID_VALUE;
  *handle = enter(is_gpu) ? new cublasLtContext : nullptr;
  return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

size_t cublasLtGetVersion() { return CUBLAS_VERSION; }

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* desc, cublasComputeType_t computeType,
                                        cudaDataType scaleType) {
  return create(desc, {{CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, {kNarrow, computeType}},
                       {CUBLASLT_MATMUL_DESC_SCALE_TYPE, {kNarrow, scaleType}},
                       {CUBLASLT_MATMUL_DESC_POINTER_MODE, {kNarrow}},
                       {CUBLASLT_MATMUL_DESC_TRANSA, {kNarrow}},
                       {CUBLASLT_MATMUL_DESC_TRANSB, {kNarrow}},
                       {CUBLASLT_MATMUL_DESC_EPILOGUE, {kNarrow, CUBLASLT_EPILOGUE_DEFAULT}},
                       {CUBLASLT_MATMUL_DESC_BIAS_POINTER, {kWide}},
                       {CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, {kWide}},
                       {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, {kWide}},
                       {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, {kWide}},
                       {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, {kWide}},
                       {CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, {kNarrow, -1}}});
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t cols, int64_t ld) {
  return create(layout, {{CUBLASLT_MATRIX_LAYOUT_TYPE, {kNarrow, type}},
                         {CUBLASLT_MATRIX_LAYOUT_ORDER, {kNarrow}},
                         {CUBLASLT_MATRIX_LAYOUT_ROWS, {kWide, int64_t(rows)}},
                         {CUBLASLT_MATRIX_LAYOUT_COLS, {kWide, int64_t(cols)}},
                         {CUBLASLT_MATRIX_LAYOUT_LD, {kWide, ld}},
                         {CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, {kNarrow, 1}},
                         {CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, {kWide}}});
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return create(preference, {{CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, {kWide}}});
}

#define HEDDLE_DESCRIPTOR(Name, Attribute)                                                                            \
  cublasStatus_t cublasLt##Name##Destroy(cublasLt##Name##_t descriptor) {                                             \
    delete descriptor;                                                                                                \
    return CUBLAS_STATUS_SUCCESS;                                                                                     \
  }                                                                                                                   \
  cublasStatus_t cublasLt##Name##SetAttribute(cublasLt##Name##_t descriptor, Attribute attr, const void* buf,         \
                                              size_t bytes) {                                                         \
    return set(find_attribute(descriptor, attr), buf, bytes);                                                         \
  }                                                                                                                   \
  cublasStatus_t cublasLt##Name##GetAttribute(cublasLt##Name##_t descriptor, Attribute attr, void* buf, size_t bytes, \
                                              size_t* written) {                                                      \
    return get(find_attribute(descriptor, attr), buf, bytes, written);                                                \
  }
HEDDLE_DESCRIPTOR(MatmulDesc, cublasLtMatmulDescAttributes_t)
HEDDLE_DESCRIPTOR(MatrixLayout, cublasLtMatrixLayoutAttribute_t)
HEDDLE_DESCRIPTOR(MatmulPreference, cublasLtMatmulPreferenceAttributes_t)

// There is one algorithm: the product chooses for itself. It may use all the workspace that the program offers.
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc,
                                              cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                              cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                              cublasLtMatmulPreference_t preference, int requestedCount,
                                              cublasLtMatmulHeuristicResult_t results[], int* returnedCount) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!desc || !Adesc || !Bdesc || !Cdesc || !Ddesc || !preference || requestedCount < 1 || !results || !returnedCount)
    return CUBLAS_STATUS_INVALID_VALUE;
  results[0] = {.workspaceSize = size_t((*preference)[CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES]), .wavesCount = 1};
  *returnedCount = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc, const void* alpha, const void* A,
                              cublasLtMatrixLayout_t Adesc, const void* B, cublasLtMatrixLayout_t Bdesc,
                              const void* beta, const void* C, cublasLtMatrixLayout_t Cdesc, void* D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t*, void* workspace,
                              size_t workspaceBytes, cudaStream_t stream) {
  bool is_gpu = false;
  if (!handle || !enter(is_gpu)) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!desc || !alpha || !beta || !Adesc || !Bdesc || !Cdesc || !Ddesc) return CUBLAS_STATUS_INVALID_VALUE;
  int64_t mode = (*desc)[CUBLASLT_MATMUL_DESC_POINTER_MODE], scale = (*desc)[CUBLASLT_MATMUL_DESC_SCALE_TYPE];
  if (uint64_t(mode) > CUBLASLT_POINTER_MODE_DEVICE) return CUBLAS_STATUS_NOT_SUPPORTED;
  cublasContext context{stream, {cublasPointerMode_t(mode)}};
  size_t bytes = scale == CUDA_C_64F   ? sizeof(cuDoubleComplex)
                 : scale == CUDA_C_32F ? sizeof(cuComplex)
                 : scale == CUDA_R_32I ? sizeof(int32_t)
                                       : element_bytes(scale);
  Matmul matmul{*desc,      {context, alpha, bytes}, {context, beta, bytes}, {A, *Adesc}, {B, *Bdesc}, {C, *Cdesc},
                {D, *Ddesc}};
  Call call("cublasLtMatmul", context);
  if (!is_gpu) return submit_matmul(call, matmul);
  return cublasStatus_t(
      libraries::submit_to_gpu(stream, CUBLAS_STATUS_EXECUTION_FAILED, [=, nvidia = nvidia_handle()](void* native) {
        return issue_on_gpu(matmul, nvidia, workspace, workspaceBytes, native);
      }));
}

}  // extern "C"
}  // namespace heddle::cublas
