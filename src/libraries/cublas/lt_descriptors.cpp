#include <algorithm>
#include <cstring>

#include "libraries/cublas/lt.h"

namespace heddle::cublas {

struct Schema {
  /// The bytes of each attribute, by its number. A space marks a number that is not used.
  std::string_view widths;
  std::vector<std::pair<int, int64_t>> defaults;
  /// The attributes that are given when a descriptor is made.
  std::vector<int> given;

  size_t width(int64_t name) const {
    return uint64_t(name) < widths.size() && widths[name] != ' ' ? widths[name] - '0' : 0;
  }
  size_t offset(int64_t name) const {
    size_t offset = 0;
    for (int earlier = 0; earlier < name; ++earlier) offset += width(earlier);
    return offset;
  }
  void set(void* descriptor, int name, int64_t value) const {
    std::memcpy(static_cast<char*>(descriptor) + offset(name), &value, width(name));
  }
};

namespace {

const Schema& schema_named(std::string_view function) {
  static const auto& schemas = *new std::map<std::string_view, Schema>{
      {"MatmulDesc",
       {"444444448 888884 8888848814    44444848",
        {{CUBLASLT_MATMUL_DESC_FILL_MODE, CUBLAS_FILL_MODE_FULL},
         {CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_DEFAULT},
         {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, -1},
         {CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, -1}},
        {CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, CUBLASLT_MATMUL_DESC_SCALE_TYPE}}},
      {"MatrixLayout",
       {"448884884",
        {{CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1}},
        {CUBLASLT_MATRIX_LAYOUT_TYPE, CUBLASLT_MATRIX_LAYOUT_ROWS, CUBLASLT_MATRIX_LAYOUT_COLS,
         CUBLASLT_MATRIX_LAYOUT_LD}}},
      {"MatrixTransformDesc", {"4444", {}, {CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE}}},
      {"MatmulPreference",
       {"48 4 44444  8",
        {{CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, CUBLASLT_REDUCTION_SCHEME_MASK},
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, 256},
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, 256},
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, 256},
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, 256},
         {CUBLASLT_MATMUL_PREF_IMPL_MASK, -1}}}},
      {"EmulationDesc", {"444448", {{CUBLASLT_EMULATION_DESC_SPECIAL_VALUES_SUPPORT, 0xffff}}}},
      {"MatmulAlgoConfig", {"444444422"}},
      {"MatmulAlgoCap",
       {"44444444  444448444444 ",
        {{CUBLASLT_ALGO_CAP_STRIDED_BATCH_SUPPORT, 1},
         {CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT, 1},
         {CUBLASLT_ALGO_CAP_POINTER_MODE_MASK, 0x1f},
         {CUBLASLT_ALGO_CAP_EPILOGUE_MASK, 0x3ff},
         {CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS, CUBLASLT_NUMERICAL_IMPL_FLAGS_FMA},
         {CUBLASLT_ALGO_CAP_POINTER_ARRAY_BATCH_SUPPORT, 1}}}}};
  return std::ranges::find_if(schemas, [&](const auto& row) { return function.find(row.first) != function.npos; })
      ->second;
}

void set_defaults(const Schema& schema, void* descriptor) {
  std::memset(descriptor, 0, schema.offset(int64_t(schema.widths.size())));
  for (auto [name, value] : schema.defaults) schema.set(descriptor, name, value);
}

void initialize(Call& c, void* descriptor) {
  const Schema& schema = schema_named(c.name());
  set_defaults(schema, descriptor);
  for (int name : schema.given) schema.set(descriptor, name, c.next().as<int64_t>());
}

void give_attribute(Call& c, const Schema& schema, const void* descriptor) {
  auto name = c.next().as<int64_t>();
  auto* value = c.next().as<void*>();
  auto bytes = c.next().as<size_t>();
  auto* written = c.next().as<size_t*>();
  c.require(schema.width(name), "there is no such attribute");
  c.require(bytes ? value && bytes == schema.width(name) : written != nullptr, "the size is not the attribute's");
  if (bytes) std::memcpy(value, static_cast<const char*>(descriptor) + schema.offset(name), bytes);
  if (written) *written = schema.width(name);
}

}  // namespace

Attributes::Attributes(const cublasLtMatmulDescOpaque_t& descriptor)
    : schema_(schema_named("MatmulDesc")), bytes_(&descriptor) {}
Attributes::Attributes(const cublasLtMatrixLayoutOpaque_t& descriptor)
    : schema_(schema_named("MatrixLayout")), bytes_(&descriptor) {}
Attributes::Attributes(const cublasLtMatrixTransformDescOpaque_t& descriptor)
    : schema_(schema_named("MatrixTransformDesc")), bytes_(&descriptor) {}

int64_t Attributes::operator[](int name) const {
  int64_t value = 0;
  std::memcpy(&value, static_cast<const char*>(bytes_) + schema_.offset(name), schema_.width(name));
  return schema_.width(name) == sizeof(int32_t) ? int32_t(value) : value;
}

// Every kind fits in the largest.
void create_descriptor(Call& c) {
  auto& descriptor = c.object<void*>("the descriptor");
  initialize(c, descriptor = new cublasLtMatmulDescOpaque_t{});
}

void destroy_descriptor(Call& c) { delete c.next().as<cublasLtMatmulDescOpaque_t*>(); }

void init_descriptor(Call& c) {
  void* descriptor = c.pointer("the descriptor");
  c.skip();
  initialize(c, descriptor);
}

void set_attribute(Call& c) {
  const Schema& schema = schema_named(c.name());
  auto* descriptor = static_cast<char*>(c.pointer("the descriptor"));
  auto name = c.next().as<int64_t>();
  const void* value = c.pointer("buf");
  c.require(schema.width(name), "there is no such attribute");
  c.require(c.next().bits == schema.width(name), "the size is not the attribute's");
  std::memcpy(descriptor + schema.offset(name), value, schema.width(name));
}

void get_attribute(Call& c) { give_attribute(c, schema_named(c.name()), c.pointer("the descriptor")); }

void get_capability(Call& c) {
  c.pointer("algo");
  cublasLtMatmulDescOpaque_t capabilities;
  set_defaults(schema_named(c.name()), &capabilities);
  give_attribute(c, schema_named(c.name()), &capabilities);
}

}  // namespace heddle::cublas
