// Operations that find the pattern of their result. cuSPARSE does them in steps, between which a program allocates.
// Here each step makes the whole result, and writes as much of it as that step is to.
#include "libraries/cusparse/assembly.h"

namespace heddle::cusparse {
namespace {

/// The descriptor's count of entries, for which the call then waits.
Operand count_of(Descriptor& matrix) {
  return in_memory("nnz", Word(&matrix[kCount]).as<int64_t>(), CUDA_R_64I, 1, true).as_stored().on_host();
}

/// Submits work on two sparse matrices, with three other operands before them. It sees complex doubles.
void submit_pair(Call& c, std::vector<Operand> operands, const Descriptor& a, const Descriptor& b, bool has_values,
                 MemberWork work) {
  for (const Descriptor* matrix : {&a, &b}) {
    add_sparse(operands, *matrix);
    operands.back().rows *= has_values;
  }
  c.compute_in(CUDA_C_64F);
  submit_in_one_type(c, std::move(operands), std::move(work));
}

Number value_or_one(const View& values, int64_t place = 0) { return values.data ? values.as<Number>()[place] : 1; }

/// A step of SpGEMM is called twice: with no buffers for their sizes, and then with them. Gives whether this is the
/// first.
bool gives_sizes(Call& c) {
  bool has_buffer = false, has_sizes = false;
  while (c.has_more())
    if (c.peek().kind == Word::Kind::Pointer && c.peek().type() == CUDA_R_64I) {
      has_sizes = true;
      c.give(kTokenWorkspaceSize);
    } else {
      has_buffer |= c.next_is(Word::Kind::Pointer) && c.peek().bits;
      c.skip();
    }
  return has_sizes && !has_buffer;
}

}  // namespace

void sparse_product(Call& c) {
  if (char op_a = c.operation(), op_b = c.operation(); op_a != 'N' || op_b != 'N')
    c.unsupported("it transposes neither factor");
  bool reuses = c.is_named("reuse"), has_scalars = !reuses || c.is_named("compute");
  Operand alpha = has_scalars ? c.scalar(compute_type(c)) : Operand();
  const Descriptor &a = descriptor(c), &b = descriptor(c);
  Operand beta = has_scalars ? c.scalar(alpha.type) : Operand();
  Descriptor& out = descriptor(c);
  c.skip(1 + has_scalars);
  Descriptor& state = descriptor(c);
  for (int64_t format : {a[kFormat], b[kFormat], out[kFormat]})
    if (format != CUSPARSE_FORMAT_CSR) c.unsupported("its matrices must be in CSR");
  c.require(a.rows() == out.rows() && b.columns() == out.columns() && a.columns() == b.rows(),
            "the shapes of its operands do not agree");
  if (gives_sizes(c) || c.is_named("estimateMemory")) return;

  bool estimates = c.is_named("workEstimation");
  Extent extent = c.is_named(reuses ? "compute" : "copy") ? Extent::Values
                  : c.is_named("copy")                    ? Extent::Pattern
                                                          : Extent::Offsets;
  Operand count = extent == Extent::Offsets ? count_of(estimates ? state : out) : Operand();
  submit_pair(c, {alpha, beta, count}, a, b, extent == Extent::Values, [=](Cpu& cpu, const View* v) {
    Rows left(a, v + 3, false), right(b, v + 6, false);
    Assembly product(estimates ? 0 : out.columns());
    int64_t products = 0;
    for (int64_t i = 0; i < left.count(); ++i, product.end_row())
      left.for_each(i, [&](int64_t k, int64_t place) {
        Number factor = value_or_one(v[0]) * value_or_one(v[5], place);
        right.for_each(k, [&](int64_t j, int64_t other) {
          estimates ? void(++products) : product.add(j, factor * value_or_one(v[8], other));
        });
      });
    if (v[2].data) *v[2].as<int64_t>() = estimates ? products : product.count();
    if (!estimates) product.write(cpu, out, extent, value_or_one(v[1]));
  });
}

/// csrgeam2, and the step before it that counts.
void add(Call& c) {
  bool counts = c.is_named("Nnz");
  int64_t m = c.size("m"), n = c.size("n");
  Operand alpha = counts ? Operand() : c.scalar();
  Descriptor a = older_matrix(c, m, n);
  Operand beta = counts ? Operand() : c.scalar();
  Descriptor b = older_matrix(c, m, n), out = older_matrix(c, m, n, 0, !counts);
  submit_pair(c, {alpha, beta, counts ? c.result().as(CUDA_R_64I) : Operand()}, a, b, !counts,
              [=](Cpu& cpu, const View* v) {
                const Rows terms[] = {{a, v + 3, false}, {b, v + 6, false}};
                Assembly sum(n);
                for (int64_t i = 0; i < m; ++i, sum.end_row())
                  for (int t = 0; t < 2; ++t)
                    terms[t].for_each(i, [&](int64_t j, int64_t place) {
                      sum.add(j, value_or_one(v[t]) * value_or_one(v[5 + 3 * t], place));
                    });
                if (counts) *v[2].as<int64_t>() = sum.count();
                sum.write(cpu, out, counts ? Extent::Offsets : Extent::Values);
              });
}

void to_sparse(Call& c) {
  const Descriptor& from = descriptor(c);
  Descriptor& to = descriptor(c);
  c.require(from.rows() == to.rows() && from.columns() == to.columns(), "the shapes of its operands do not agree");
  bool counts = c.is_named("analysis");
  Dense source(from, to[kFormat] == CUSPARSE_FORMAT_CSC ? 'T' : 'N');
  std::vector<Operand> operands{dense(from, "A")};
  c.compute_in(CUDA_C_64F);
  if (to[kFormat] == CUSPARSE_FORMAT_BLOCKED_ELL) {
    // Here the program gives the pattern.
    add_sparse(operands, to, true);
    return submit_in_one_type(c, operands, [=](Cpu&, const View* v) {
      Rows rows(to, v + 1, false);
      for (int64_t i = 0; !counts && i < source.rows; ++i)
        rows.for_each(i, [&](int64_t j, int64_t place) { v[3].as<Number>()[place] = source.at<Number>(v[0], i, j); });
    });
  }
  if (to[kFormat] > CUSPARSE_FORMAT_COO) c.unsupported("it makes only CSR, CSC, COO and blocked ELL");
  operands.push_back(counts ? count_of(to) : Operand());
  submit_in_one_type(c, operands, [=](Cpu& cpu, const View* v) {
    Assembly sparse(source.columns);
    for (int64_t i = 0; i < source.rows; ++i, sparse.end_row())
      for (int64_t j = 0; j < source.columns; ++j)
        if (Number value = source.at<Number>(v[0], i, j); value != 0.0) sparse.add(j, value);
    if (counts) *v[1].as<int64_t>() = sparse.count();
    sparse.write(cpu, to, counts ? Extent::Offsets : Extent::Values);
  });
}

}  // namespace heddle::cusparse
