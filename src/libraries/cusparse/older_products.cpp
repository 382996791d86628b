// The older API's products, whose matrices come as arrays and not as descriptors.
#include "libraries/cusparse/matrices.h"

namespace heddle::cusparse {
namespace {

void require_plain(Call& c) {
  if (c.operation() != 'N') c.unsupported("it does not transpose a block matrix");
}

}  // namespace

/// bsrmv and bsrmm.
void multiply_blocks(Call& c) {
  char direction = c.option("the direction", "RC");
  require_plain(c);
  bool is_vector = c.is_named("bsrmv");
  char op_b = is_vector ? 'N' : c.operation();
  int64_t block_rows = c.size("mb"), n = is_vector ? 1 : c.size("n"), block_columns = c.size("kb");
  int64_t count = c.size("nnzb");
  Operand alpha = c.scalar();
  Descriptor a = block_matrix(c, direction, block_rows, block_columns, count);
  Descriptor b = older_dense(c, a.columns(), n, op_b);
  Operand beta = c.scalar();
  c.compute_in(a.type());
  submit_product(c, {alpha, beta}, 'N', a, op_b, b, older_dense(c, a.rows(), n));
}

/// bsrxmv: only the rows of blocks that a mask lists, each with an end of its own.
void multiply_some_blocks(Call& c) {
  bool by_rows = c.option("the direction", "RC") == 'R';
  require_plain(c);
  int64_t listed = c.size("sizeOfMask"), rows = c.size("mb"), columns = c.size("nb"), count = c.size("nnzb");
  Operand alpha = c.scalar();
  int64_t base = descriptor(c)[kBase];
  Operand values = c.array("the values", 0), mask = c.integers("the mask", listed);
  Operand starts = c.integers("the rows' starts", rows), ends = c.integers("the rows' ends", rows);
  Operand indices = c.integers("the indices", count);
  int64_t side = c.size("blockDim", 1);
  values.rows = values.pitch = count * side * side;
  c.compute_in(values.type);
  c.submit(
      {alpha, values, mask, starts, ends, indices, c.array("x", columns * side), c.scalar(), c.array("y", rows * side)},
      [=](Cpu&, const View* v) {
        Indices row_of(v[2], base, rows), start(v[3], base, count + 1), end(v[4], base, count + 1);
        Indices column_of(v[5], base, columns);
        with_blas_type(v->type, [&]<class T>(T zero) {
          const T alpha = *v[0].as<T>(), beta = *v[7].as<T>(), *a = v[1].as<T>(), *x = v[6].as<T>();
          for (int64_t line = 0; line < listed * side; ++line) {
            int64_t row = row_of[line / side], i = line % side;
            T sum = zero, &y = v[8].as<T>()[row * side + i];
            for (int64_t block = start[row]; block < end[row]; ++block)
              for (int64_t j = 0; j < side; ++j)
                sum +=
                    a[block * side * side + (by_rows ? i * side + j : j * side + i)] * x[column_of[block] * side + j];
            y = beta == zero ? alpha * sum : alpha * sum + beta * y;
          }
        });
      });
}

/// gemvi: a dense matrix times a sparse vector.
void multiply_sparse_vector(Call& c) {
  char op = c.operation();
  int64_t m = c.size("m"), n = c.size("n"), length = op == 'N' ? m : n;
  Operand alpha = c.scalar(), a = c.matrix("A", m, n);
  int64_t count = c.size("nnz");
  std::vector<Operand> operands{
      alpha, a, c.array("x", count), c.integers("xInd", count), c.scalar(), c.array("y", length)};
  int64_t base = c.integer("idxBase", 0, 1);
  c.submit(operands, [=](Cpu&, const View* v) {
    Indices indices(v[3], base, op == 'N' ? n : m);
    with_blas_type(v->type, [&]<class T>(T zero) {
      const T alpha = *v[0].as<T>(), beta = *v[4].as<T>();
      for (int64_t i = 0; i < length; ++i) {
        T sum = zero, &y = v[5].as<T>()[i];
        for (int64_t k = 0; k < count; ++k)
          sum += v[2].as<T>()[k] *
                 (op == 'N' ? v[1].at<T>(i, indices[k]) : conjugate_if(op == 'C', v[1].at<T>(indices[k], i)));
        y = beta == zero ? alpha * sum : alpha * sum + beta * y;
      }
    });
  });
}

}  // namespace heddle::cusparse
