// The functions that make, read and change descriptors differ only in which fields their arguments are.
#include <algorithm>

#include "libraries/cusparse/cusparse.h"

namespace heddle::cusparse {
namespace {

struct Row {
  std::string_view name;  ///< What ends the functions' names, less Create, Const, Get and Set.
  std::vector<Field> fields;
  int format = 0;
};

const Row& row_of(const Call& c) {
  static const auto& rows = *new std::vector<Row>{
      {"SpVec", {kRows, kCount, kMinor, kValues, kMinorType, kBase, kType}},
      {"DnVec", {kRows, kValues, kType}},
      {"DnMat", {kRows, kColumns, kPitch, kValues, kType, kOrder}},
      {"Csr",
       {kRows, kColumns, kCount, kMajor, kMinor, kValues, kMajorType, kMinorType, kBase, kType},
       CUSPARSE_FORMAT_CSR},
      {"Csc",
       {kRows, kColumns, kCount, kMajor, kMinor, kValues, kMajorType, kMinorType, kBase, kType},
       CUSPARSE_FORMAT_CSC},
      {"Coo", {kRows, kColumns, kCount, kMajor, kMinor, kValues, kMinorType, kBase, kType}, CUSPARSE_FORMAT_COO},
      {"BlockedEll",
       {kRows, kColumns, kBlockRows, kEllColumns, kMinor, kValues, kMinorType, kBase, kType},
       CUSPARSE_FORMAT_BLOCKED_ELL},
      {"Bsr",
       {kRows, kColumns, kCount, kBlockRows, kBlockColumns, kMajor, kMinor, kValues, kMajorType, kMinorType, kBase,
        kType, kOrder},
       CUSPARSE_FORMAT_BSR},
      {"SlicedEll",
       {kRows, kColumns, kCount, kStored, kBlockRows, kMajor, kMinor, kValues, kMajorType, kMinorType, kBase, kType},
       CUSPARSE_FORMAT_SLICED_ELLPACK},
      {"Values", {kValues}},
      {"Pointers", {kMajor, kMinor, kValues}},
      {"IndexBase", {kBase}},
      {"Format", {kFormat}},
      {"Size", {kRows, kColumns, kCount}},
      {"MatStridedBatch", {kBatch, kValuesStride}},
      {"CooStridedBatch", {kBatch, kValuesStride}},
      {"CsrStridedBatch", {kBatch, kMajorStride, kValuesStride}},
      {"BsrStridedBatch", {kBatch, kMajorStride, kMinorStride, kValuesStride}},
      {"MatType", {kMatrixType}},
      {"FillMode", {kFill}},
      {"DiagType", {kDiagonal}},
      {"NumProducts", {kCount}},
      {"", {}}};
  std::string name = c.name();
  for (std::string_view word : {"Get", "Set"})
    if (size_t place = name.find(word); place != name.npos) name.erase(place, word.size());
  return *std::ranges::find_if(rows, [&](const Row& row) { return name.ends_with(row.name); });
}

int64_t read_field(Call& c, Field field) {
  switch (field) {
    case kMajor:
    case kMinor:
    case kValues: return c.next().as<int64_t>();
    case kType: return c.data_type();
    case kMajorType:
    case kMinorType:
      if (c.peek().bits == CUSPARSE_INDEX_16U) c.unsupported("indices must be of 32 or 64 bits");
      return c.integer("an index type", CUSPARSE_INDEX_32I, CUSPARSE_INDEX_64I);
    case kOrder: return c.integer("order", CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW);
    case kMatrixType: return c.integer("the matrix type", 0, CUSPARSE_MATRIX_TYPE_TRIANGULAR);
    case kBase:
    case kFill:
    case kDiagonal: return c.integer("the index base, fill mode or kind of diagonal", 0, 1);
    case kBlockRows:
    case kBlockColumns:
    case kBatch: return c.integer("a block's size or a batch's count", 1);
    default: return c.integer("a size", 0);
  }
}

void read_fields(Call& c, Descriptor& descriptor) {
  Descriptor changed = descriptor;
  for (Field field : row_of(c).fields) changed[field] = read_field(c, field);
  descriptor = changed;
}

}  // namespace

void create_descriptor(Call& c) {
  auto& out = c.object<Descriptor*>("the descriptor");
  Descriptor d;
  d[kFormat] = row_of(c).format, d[kColumns] = d[kBatch] = 1, d[kOrder] = CUSPARSE_ORDER_COL;
  read_fields(c, d);
  if (d[kFormat] == CUSPARSE_FORMAT_COO) d[kMajorType] = d[kMinorType];
  if (d[kFormat] == CUSPARSE_FORMAT_BLOCKED_ELL) d[kCount] = d[kRows] * d[kEllColumns];
  if (d[kMajorType] && d[kMajorType] != d[kMinorType]) c.unsupported("its offsets and indices must be of one type");
  c.require(d[kFormat] == CUSPARSE_FORMAT_BLOCKED_ELL || double(d[kCount]) <= double(d[kRows]) * double(d[kColumns]),
            "`nnz` is more than it has room for");
  c.require(d[kValues] % int64_t(bytes_of(d.type())) == 0, "its values are misaligned");
  if (c.is_named("DnVec")) d[kPitch] = d[kRows];
  if (c.is_named("DnMat"))
    c.require(d[kPitch] >= d[d[kOrder] == CUSPARSE_ORDER_ROW ? kColumns : kRows], "`ld` is too small");
  out = new Descriptor(d);
}

void destroy_descriptor(Call& c) { delete c.next().as<Descriptor*>(); }
void set_fields(Call& c) { read_fields(c, descriptor(c)); }

void get_fields(Call& c) {
  const Descriptor& d = descriptor(c);
  const Row& row = row_of(c);
  c.require(!row.format || row.format == d[kFormat], "the matrix has another format");
  for (size_t i = 0; i + 1 < c.words().size(); ++i) c.give(d[row.fields[i]]);
}

void attribute(Call& c) {
  Descriptor& d = descriptor(c);
  int64_t& field = d[c.integer("attribute", 0, 1) == CUSPARSE_SPMAT_FILL_MODE ? kFill : kDiagonal];
  auto& value = c.object<int>("data");
  c.require(c.next().bits == sizeof value, "the size is not the attribute's");
  if (c.is_named("Get")) {
    value = int(field);
  } else {
    c.require(unsigned(value) <= 1, "the attribute cannot have that value");
    field = value;
  }
}

}  // namespace heddle::cusparse
