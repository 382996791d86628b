// flags: -lcusolver -lcusparse
// The older API's block matrices and pruning, and cuSOLVER's sparse systems, against dense arithmetic.
#include <cusolverSp.h>

#include "Inputs/matrices.h"

using Z = cuDoubleComplex;
constexpr int ROOM = 200;
constexpr auto PLAIN = CUSPARSE_OPERATION_NON_TRANSPOSE, ADJOINT = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
constexpr auto POLICY = CUSPARSE_SOLVE_POLICY_NO_LEVEL;
constexpr Z alpha{2, 1}, beta{0, -1};
const Complex kAlpha(2, 1), kBeta(0, -1);
cusparseHandle_t h;
cusparseMatDescr_t general;  // Counts from 1.
void* buffer;

/// Rows of blocks, made from a dense matrix by the definition. CSR has blocks of one entry.
struct Blocks {
  Blocks() = default;
  explicit Blocks(const Matrix& m, int height = 1, int width = 1,
                  cusparseDirection_t direction = CUSPARSE_DIRECTION_ROW)
      : rows((m.rows + height - 1) / height), columns((m.columns + width - 1) / width), area(height * width) {
    for (int row = 0; offsets[row] = count + 1, row < rows; ++row)
      for (int column = 0; column < columns; ++column) {
        bool is_present = false;
        for (int i = 0; i < height && row * height + i < m.rows; ++i)
          for (int j = 0; j < width && column * width + j < m.columns; ++j) {
            Complex value = m(row * height + i, column * width + j);
            values(count * area + (direction == CUSPARSE_DIRECTION_ROW ? i * width + j : j * height + i), 0) = value;
            is_present |= value != 0.0;
          }
        if (is_present) indices[count++] = column + 1;
      }
  }

  bool is_in(const Blocks& other) const {
    return std::equal(&offsets[0], &offsets[rows + 1], &other.offsets[0]) &&
           std::equal(&indices[0], &indices[count], &other.indices[0]) &&
           values.corner(count * area, 1) == other.values.corner(count * area, 1);
  }

  int rows = 0, columns = 0, area = 1, count = 0;
  Managed<int> offsets{size_t(ROOM)}, indices{size_t(ROOM)};
  Matrix values{ROOM, 1};
};
#define ARRAYS(m) m.values, m.offsets, m.indices

Matrix holes(int rows, int columns, unsigned seed) {
  Matrix full = random(rows, columns, seed);
  return {rows, columns, [&](int i, int j) { return i == j ? 19 : (i / 2 * 5 + j / 2 * 3) % 4 < 2 ? full(i, j) : 0; }};
}

void conversions(cusparseDirection_t direction) {
  Matrix m = holes(7, 8, 1), even = holes(6, 6, 2);
  Blocks csr(m), squares(m, 2, 2, direction), oblongs(m, 3, 2, direction), out[5];
  int count = 0;
  MUST(cusparseXcsr2bsrNnz(h, direction, 7, 8, general, csr.offsets, csr.indices, 2, general, out[0].offsets, &count));
  MUST(cusparseZcsr2bsr(h, direction, 7, 8, general, ARRAYS(csr), 2, general, ARRAYS(out[0])));
  CHECK(count == squares.count && squares.is_in(out[0]));
  MUST(cusparseXcsr2gebsrNnz(h, direction, 7, 8, general, csr.offsets, csr.indices, general, out[1].offsets, 3, 2,
                             &count, buffer));
  MUST(cusparseZcsr2gebsr(h, direction, 7, 8, general, ARRAYS(csr), general, ARRAYS(out[1]), 3, 2, buffer));
  CHECK(count == oblongs.count && oblongs.is_in(out[1]));

  Blocks from(even, 2, 2, direction), to(even, 3, 2, direction);
  MUST(cusparseXgebsr2gebsrNnz(h, direction, 3, 3, from.count, general, from.offsets, from.indices, 2, 2, general,
                               out[2].offsets, 3, 2, &count, buffer));
  MUST(cusparseZgebsr2gebsr(h, direction, 3, 3, from.count, general, ARRAYS(from), 2, 2, general, ARRAYS(out[2]), 3, 2,
                            buffer));
  CHECK(count == to.count && to.is_in(out[2]));
  // The transpose of a block by rows is the same block by columns.
  MUST(cusparseZgebsr2gebsc(h, 2, 3, to.count, ARRAYS(to), 3, 2, out[3].values, out[3].indices, out[3].offsets,
                            CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ONE, buffer));
  CHECK(Blocks(even.transposed(), 2, 3, cusparseDirection_t(1 - direction)).is_in(out[3]));

  // A block's zeros become entries, which compression then drops.
  Blocks compressed;
  Managed<int> counts(6);
  MUST(cusparseZbsr2csr(h, direction, 3, 3, general, ARRAYS(from), 2, general, ARRAYS(out[4])));
  MUST(cusparseZnnz_compress(h, 6, general, out[4].values, out[4].offsets, counts, &count, Z{0.5, 0}));
  MUST(cusparseZcsr2csr_compress(h, 6, 6, general, out[4].values, out[4].indices, out[4].offsets, 4 * from.count,
                                 counts, compressed.values, compressed.indices, compressed.offsets, Z{0.5, 0}));
  CHECK(out[4].offsets[6] == 4 * from.count + 1 && count == Blocks(even).count && Blocks(even).is_in(compressed));
}

void products(cusparseDirection_t direction) {
  Matrix m = holes(6, 4, 3), x = random(4, 1, 4), y = random(6, 1, 5), b = random(3, 4, 6), c = random(6, 3, 7);
  Blocks a(m, 2, 2, direction);
  Matrix expected = m * x * kAlpha + y * kBeta, masked = y, before = y;
  MUST(cusparseZbsrmv(h, direction, PLAIN, 3, 2, a.count, &alpha, general, ARRAYS(a), 2, x, &beta, y));
  CHECK(y == expected);
  MUST(cusparseZbsrxmv(h, direction, PLAIN, 1, 3, 2, a.count, &alpha, general, a.values, Managed<int>{2}, a.offsets,
                       a.offsets + 1, a.indices, 2, x, &beta, masked));
  CHECK(masked == Matrix(6, 1, [&](int i, int) { return (i / 2 == 1 ? expected : before)(i, 0); }));
  expected = m * b.transposed() * kAlpha + c * kBeta;
  MUST(cusparseZbsrmm(h, direction, PLAIN, CUSPARSE_OPERATION_TRANSPOSE, 3, 3, 2, a.count, &alpha, general, ARRAYS(a),
                      2, b, 3, &beta, c, 6));
  CHECK(c == expected);
  Matrix two = random(2, 1, 8), spread(4, 1, [&](int i, int) { return i % 2 ? two(i / 2, 0) : 0; });
  expected = m * spread * kAlpha + y * kBeta;
  MUST(cusparseZgemvi(h, PLAIN, 6, 4, &alpha, m, 6, 2, two, Managed<int>{2, 4}, &beta, y, CUSPARSE_INDEX_BASE_ONE,
                      buffer));
  CHECK(y == expected);
}

void triangles(cusparseDirection_t direction) {
  Matrix m = holes(6, 6, 9), b = random(6, 2, 10), x(6, 2), column(6, 1);
  Blocks a(m, 2, 2, direction);
  bsrsv2Info_t vector;
  bsrsm2Info_t matrix;
  MUST(cusparseCreateBsrsv2Info(&vector) || cusparseCreateBsrsm2Info(&matrix));
  MUST(cusparseZbsrsv2_analysis(h, direction, ADJOINT, 3, a.count, general, ARRAYS(a), 2, vector, POLICY, buffer));
  MUST(cusparseZbsrsv2_solve(h, direction, ADJOINT, 3, a.count, &alpha, general, ARRAYS(a), 2, vector, b, column,
                             POLICY, buffer));
  CHECK(~m.lower() * column == b.corner(6, 1) * kAlpha);
  MUST(cusparseZbsrsm2_analysis(h, direction, PLAIN, PLAIN, 3, 2, a.count, general, ARRAYS(a), 2, matrix, POLICY,
                                buffer));
  MUST(cusparseZbsrsm2_solve(h, direction, PLAIN, PLAIN, 3, 2, a.count, &alpha, general, ARRAYS(a), 2, matrix, b, 6, x,
                             6, POLICY, buffer));
  CHECK(m.lower() * x == b * kAlpha);
  m(3, 3) = 0;
  Blocks singular(m, 2, 2, direction);
  int position = 0;
  MUST(cusparseZbsrsv2_solve(h, direction, ADJOINT, 3, a.count, &alpha, general, ARRAYS(singular), 2, vector, b, column,
                             POLICY, buffer));
  CHECK(cusparseXbsrsv2_zeroPivot(h, vector, &position) == CUSPARSE_STATUS_ZERO_PIVOT && position == 2);

  // With every block present, the incomplete factors are the complete ones.
  Matrix lower(6, 6, [&](int i, int j) { return i > j ? 0.5 * i - j + 0.25 : i == j; });
  Matrix upper(6, 6, [&](int i, int j) { return i <= j ? Complex(2 + i, j) : 0; });
  Blocks product(lower * upper, 3, 3, direction);
  bsrilu02Info_t info;
  MUST(cusparseCreateBsrilu02Info(&info));
  MUST(cusparseZbsrilu02_analysis(h, direction, 2, 4, general, ARRAYS(product), 3, info, POLICY, buffer));
  MUST(cusparseZbsrilu02(h, direction, 2, 4, general, ARRAYS(product), 3, info, POLICY, buffer));
  CHECK(Blocks(lower + upper - identity(6), 3, 3, direction).is_in(product));
}

void show(const char* title, int rows, const float* values, const int* offsets, const int* indices) {
  MUST(cudaDeviceSynchronize());
  printf("%s:", title);
  for (int row = 0; row < rows; ++row)
    for (int i = offsets[row] - 1; i < offsets[row + 1] - 1; ++i) printf(" (%d,%d) %g", row + 1, indices[i], values[i]);
  printf("\n");
}

void pruning_and_sorting() {
  Managed<float> dense{1, -6, 0, 4, -3, 2}, values(6), fewer(6);
  Managed<int> offsets(3), indices(6), fewer_offsets(3), fewer_indices(6);
  float threshold = 1;
  int count = 0, fewer_count = 0;
  pruneInfo_t info;
  csru2csrInfo_t order;
  MUST(cusparseCreatePruneInfo(&info) || cusparseCreateCsru2csrInfo(&order));
  MUST(cusparseSpruneDense2csrNnz(h, 2, 3, dense, 2, &threshold, general, offsets, &count, buffer));
  MUST(cusparseSpruneDense2csr(h, 2, 3, dense, 2, &threshold, general, values, offsets, indices, buffer));
  show("above 1", 2, values, offsets, indices);
  MUST(cusparseSpruneCsr2csrNnzByPercentage(h, 2, 3, count, general, values, offsets, indices, 50, general,
                                            fewer_offsets, &fewer_count, info, buffer));
  MUST(cusparseSpruneCsr2csrByPercentage(h, 2, 3, count, general, values, offsets, indices, 50, general, fewer,
                                         fewer_offsets, fewer_indices, info, buffer));
  show("the larger half", 2, fewer, fewer_offsets, fewer_indices);
  printf("counts %d %d\n", count, fewer_count);
  std::rotate(indices + 1, indices + 2, indices + 4);
  MUST(cusparseScsru2csr(h, 2, 3, count, general, values, offsets, indices, order, buffer));
  show("sorted", 2, values, offsets, indices);
  MUST(cusparseScsr2csru(h, 2, 3, count, general, values, offsets, indices, order, buffer));
  show("as it was", 2, values, offsets, indices);
}

void systems() {
  cusolverSpHandle_t solver;
  MUST(cusolverSpCreate(&solver));
  Matrix m = holes(7, 7, 11), hermitian = m + ~m, b = random(7, 1, 12);
  int singularity = 0;
  for (auto solve : {cusolverSpZcsrlsvqr, cusolverSpZcsrlsvqrHost, cusolverSpZcsrlsvluHost, cusolverSpZcsrlsvchol}) {
    const Matrix& whole = solve == cusolverSpZcsrlsvchol ? hermitian : m;
    Blocks a(whole);
    Matrix x(7, 1);
    MUST(solve(solver, 7, a.count, general, ARRAYS(a), b, 1e-12, 0, x, &singularity));
    CHECK(singularity == -1 && whole * x == b);
  }
  Blocks dependent(Matrix(7, 7, [&](int i, int j) { return j == 4 ? m(i, 0) + m(i, 2) : m(i, j); }));
  MUST(cusolverSpZcsrlsvqr(solver, 7, dependent.count, general, ARRAYS(dependent), b, 1e-12, 0, Matrix(7, 1),
                           &singularity));
  printf("the first dependent column is %d\n", singularity);
}

int main() {
  MUST(cusparseCreate(&h) || cusparseCreateMatDescr(&general) ||
       cusparseSetMatIndexBase(general, CUSPARSE_INDEX_BASE_ONE));
  MUST(cudaMalloc(&buffer, 16 << 20));
  for (auto direction : {CUSPARSE_DIRECTION_ROW, CUSPARSE_DIRECTION_COLUMN})
    for (auto topic : {conversions, products, triangles}) topic(direction);
  pruning_and_sorting();
  systems();
}
