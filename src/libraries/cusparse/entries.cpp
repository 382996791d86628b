// cuSPARSE's functions.
#include <algorithm>

#include "libraries/cusparse/cusparse.h"

namespace heddle::cusparse {
namespace {

const Library& library() {
  static const auto* library =
      new Library{"cuSPARSE",
                  "cusparse",
                  {"cuSPARSE", {"libcusparse.so.12"}},
                  {CUSPARSE_STATUS_NOT_INITIALIZED, CUSPARSE_STATUS_ALLOC_FAILED, CUSPARSE_STATUS_INVALID_VALUE,
                   CUSPARSE_STATUS_EXECUTION_FAILED, CUSPARSE_STATUS_NOT_SUPPORTED},
                  {CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH},
                  "cusparseSetStream",
                  "cusparseDestroy",
                  {{"PointerMode", 0, 0, CUSPARSE_POINTER_MODE_DEVICE}}};
  return *library;
}

std::pair<const char*, const char*> words_for(cusparseStatus_t status) {
#define __HEDDLE_STATUS(name, text) \
  if (status == CUSPARSE_STATUS_##name) return std::pair("CUSPARSE_STATUS_" #name, text);
#include <heddle/sparse_statuses.def>
  return {"unrecognized error code", "unrecognized error code"};
}

void get_version(Call& c) { c.give(CUSPARSE_VERSION); }

/// For the functions that return a field where others return a status.
template <Field Wanted>
int field_of(const char* function, cusparseMatDescr_t descr) {
  auto give = [](Call& c) { throw Refusal{int(descriptor(c)[Wanted])}; };
  return enter(library(), function, Role::Host, give, {descr});
}

}  // namespace

cudaDataType compute_type(Call& c) {
  auto given = std::ranges::find(c.words(), Word::Kind::DataType, &Word::kind);
  cudaDataType type = Call(c.library(), c.name(), {given, 1}).data_type();
  c.compute_in(type == CUDA_R_32I ? CUDA_R_64F : widened(type));
  return type;
}

void submit_in_one_type(Call& c, std::vector<Operand> operands, MemberWork work) {
  for (Operand& operand : operands) {
    if (operand.seen_as != kUntyped || operand.form == Operand::Form::Plain) continue;
    if (is_complex(operand.type) > is_complex(c.type()) || is_double(operand.type) > is_double(c.type()))
      c.unsupported("the types of its operands do not go with the compute type");
    operand.seen_as = c.type();
  }
  c.submit(std::move(operands), std::move(work));
}

#define __HEDDLE_SPARSE(name, role, routine, ...) \
  HEDDLE_ENTRY(cusparseStatus_t, cusparse##name, role, routine, __VA_ARGS__)
#include <heddle/sparse_routines.def>

extern "C" {

cusparseMatrixType_t cusparseGetMatType(cusparseMatDescr_t descr) {
  return cusparseMatrixType_t(field_of<kMatrixType>(__func__, descr));
}
cusparseFillMode_t cusparseGetMatFillMode(cusparseMatDescr_t descr) {
  return cusparseFillMode_t(field_of<kFill>(__func__, descr));
}
cusparseDiagType_t cusparseGetMatDiagType(cusparseMatDescr_t descr) {
  return cusparseDiagType_t(field_of<kDiagonal>(__func__, descr));
}
cusparseIndexBase_t cusparseGetMatIndexBase(cusparseMatDescr_t descr) {
  return cusparseIndexBase_t(field_of<kBase>(__func__, descr));
}
cusparseStatus_t cusparseLoggerForceDisable() {
  return cusparseStatus_t(enter(library(), __func__, Role::Host, ignored, {}));
}

const char* cusparseGetErrorName(cusparseStatus_t status) { return words_for(status).first; }
const char* cusparseGetErrorString(cusparseStatus_t status) { return words_for(status).second; }

}  // extern "C"
}  // namespace heddle::cusparse
