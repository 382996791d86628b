// flags: -lcusparse
// cuSPARSE in each format, against dense arithmetic.
#include <cusparse.h>

#include "Inputs/matrices.h"

constexpr int M = 6, K = 4, N = 3, ROOM = 64;
constexpr auto I32 = CUSPARSE_INDEX_32I;
constexpr auto ONE_BASED = CUSPARSE_INDEX_BASE_ONE, ZERO_BASED = CUSPARSE_INDEX_BASE_ZERO;
constexpr auto PLAIN = CUSPARSE_OPERATION_NON_TRANSPOSE, ADJOINT = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
constexpr auto C64 = CUDA_C_64F;
alignas(cuDoubleComplex) const Complex alpha(2, 1), beta(0, -1), zero = 0, one = 1;
cusparseHandle_t h;
size_t bytes;

void* buffer() {
  void* memory;
  MUST(cudaMalloc(&memory, bytes + 1));
  return memory;
}

/// Calls a function with the buffer that it asks for.
#define BUFFERED(name, sizer, ...)        \
  do {                                    \
    MUST(sizer(h, __VA_ARGS__, &bytes));  \
    MUST(name(h, __VA_ARGS__, buffer())); \
    MUST(cudaDeviceSynchronize());        \
  } while (0)

cusparseDnMatDescr_t dense(const Matrix& m, bool by_rows = false) {
  cusparseDnMatDescr_t descr;
  MUST(cusparseCreateDnMat(&descr, by_rows ? m.columns : m.rows, by_rows ? m.rows : m.columns, m.rows, m, C64,
                           by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
  return descr;
}

cusparseDnVecDescr_t vector(const Matrix& column) {
  cusparseDnVecDescr_t descr;
  MUST(cusparseCreateDnVec(&descr, column.rows, column, C64));
  return descr;
}

Matrix holes(int rows, int columns, unsigned seed) {
  Matrix full = random(rows, columns, seed);
  return {rows, columns, [&](int i, int j) { return i == j ? 9 : (i * 5 + j * 3 + seed) % 4 < 2 ? full(i, j) : 0; }};
}

struct Sparse {
  Sparse(int rows, int columns, cusparseFormat_t format = CUSPARSE_FORMAT_CSR) : rows(rows), columns(columns) {
    if (format == CUSPARSE_FORMAT_COO)
      MUST(cusparseCreateCoo(&descr, rows, columns, 0, nullptr, nullptr, nullptr, I32, ZERO_BASED, C64));
    else
      MUST((format == CUSPARSE_FORMAT_CSR ? cusparseCreateCsr : cusparseCreateCsc)(
          &descr, rows, columns, 0, major, nullptr, nullptr, I32, I32, ZERO_BASED, C64));
  }
  explicit Sparse(const Matrix& m, cusparseFormat_t format = CUSPARSE_FORMAT_CSR) : Sparse(m.rows, m.columns, format) {
    MUST(cusparseDenseToSparse_bufferSize(h, dense(m), descr, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, &bytes));
    void* scratch = buffer();
    MUST(cusparseDenseToSparse_analysis(h, dense(m), descr, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, scratch));
    auto set = format == CUSPARSE_FORMAT_COO   ? cusparseCooSetPointers
               : format == CUSPARSE_FORMAT_CSR ? cusparseCsrSetPointers
                                               : cusparseCscSetPointers;
    MUST(set(descr, major, minor, values));
    MUST(cusparseDenseToSparse_convert(h, dense(m), descr, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, scratch));
    MUST(cudaDeviceSynchronize());
  }

  int count() const {
    int64_t height, width, entries;
    MUST(cusparseSpMatGetSize(descr, &height, &width, &entries));
    return int(entries);
  }
  Matrix whole() const {
    Matrix m = random(rows, columns, 1);
    BUFFERED(cusparseSparseToDense, cusparseSparseToDense_bufferSize, descr, dense(m),
             CUSPARSE_SPARSETODENSE_ALG_DEFAULT);
    return m;
  }
  /// Says how many entries the arrays now have.
  void recount(int entries) {
    MUST(cusparseCreateCsr(&descr, rows, columns, entries, major, minor, values, I32, I32, ZERO_BASED, C64));
  }

  int rows, columns;
  Managed<int> major = Managed<int>(ROOM), minor = Managed<int>(ROOM);
  Matrix values{ROOM, 1};
  cusparseSpMatDescr_t descr;
};

void products(cusparseFormat_t format) {
  Matrix a = holes(M, K, 1), x = random(K, 1, 2), y = random(M, 1, 3), b = random(N, K, 4), c = random(M, N, 5);
  Sparse s(a, format);
  printf("format %d: %d entries\n", format, s.count());
  CHECK(s.whole() == a);
  Matrix expected = a * x * alpha + y * beta;
  BUFFERED(cusparseSpMV, cusparseSpMV_bufferSize, PLAIN, &alpha, s.descr, vector(x), &beta, vector(y), C64,
           CUSPARSE_SPMV_ALG_DEFAULT);
  CHECK(y == expected);
  BUFFERED(cusparseSpMV, cusparseSpMV_bufferSize, CUSPARSE_OPERATION_TRANSPOSE, &one, s.descr, vector(y), &zero,
           vector(x), C64, CUSPARSE_SPMV_ALG_DEFAULT);
  CHECK(x == a.transposed() * y);
  expected = a * ~b * alpha + c * beta;
  BUFFERED(cusparseSpMM, cusparseSpMM_bufferSize, PLAIN, ADJOINT, &alpha, s.descr, dense(b), &beta, dense(c), C64,
           CUSPARSE_SPMM_ALG_DEFAULT);
  CHECK(c == expected);
  c = Matrix(N, M);
  BUFFERED(cusparseSpMM, cusparseSpMM_bufferSize, PLAIN, PLAIN, &one, s.descr, dense(b, true), &zero, dense(c, true),
           C64, CUSPARSE_SPMM_ALG_DEFAULT);
  CHECK(c == b * a.transposed());
}

void blocks_and_slices() {
  Managed<float> x{1, 10, 100, 1000}, y(4), values{1, 2, 3, 4, 5, 6, 7, 8};
  Managed<int> offsets{1, 2, 3}, blocks{2, 1}, slices{0, 4, 6}, columns{0, 1, 3, -1, 2, 0};
  cusparseSpMatDescr_t matrices[2];
  cusparseDnVecDescr_t in, out;
  MUST(cusparseCreateBsr(matrices, 2, 2, 2, 2, 2, offsets, blocks, values, I32, I32, ONE_BASED, CUDA_R_32F,
                         CUSPARSE_ORDER_ROW));
  MUST(cusparseCreateSlicedEll(matrices + 1, 4, 4, 5, 6, 2, slices, columns, values, I32, I32, ZERO_BASED, CUDA_R_32F));
  MUST(cusparseCreateDnVec(&in, 4, x, CUDA_R_32F));
  MUST(cusparseCreateDnVec(&out, 4, y, CUDA_R_32F));
  for (cusparseSpMatDescr_t matrix : matrices) {
    float scales[] = {1, 0};
    BUFFERED(cusparseSpMV, cusparseSpMV_bufferSize, PLAIN, scales, matrix, in, scales + 1, out, CUDA_R_32F,
             CUSPARSE_SPMV_ALG_DEFAULT);
    printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
  }
  cusparseSpVecDescr_t few;
  float sum = 0, two = 2;
  SHOW(cusparseCreateSpVec(&few, 4, 5, offsets, values, I32, ONE_BASED, CUDA_R_32F));
  MUST(cusparseCreateSpVec(&few, 4, 2, Managed<int>{2, 3}, values, I32, ONE_BASED, CUDA_R_32F));
  BUFFERED(cusparseSpVV, cusparseSpVV_bufferSize, PLAIN, few, in, &sum, CUDA_R_32F);
  MUST(cusparseAxpby(h, &two, few, &two, in));
  MUST(cusparseGather(h, in, few));
  MUST(cusparseScatter(h, few, out));
  MUST(cudaDeviceSynchronize());
  printf("vectors: %g, %g %g %g %g\n", sum, y[0], y[1], y[2], y[3]);
}

void sparse_results() {
  Matrix a = holes(M, K, 2), b = holes(K, M, 3), other = holes(M, K, 5);
  Sparse left(a), right(b), c(M, M);
  cusparseSpGEMMDescr_t steps;
  MUST(cusparseSpGEMM_createDescr(&steps));
#define PRODUCT h, PLAIN, PLAIN, &alpha, left.descr, right.descr, &zero, c.descr, C64, CUSPARSE_SPGEMM_DEFAULT, steps
  for (auto step : {cusparseSpGEMM_workEstimation, cusparseSpGEMM_compute}) {
    MUST(step(PRODUCT, &bytes, nullptr));
    MUST(step(PRODUCT, &bytes, buffer()));
  }
  MUST(cusparseCsrSetPointers(c.descr, c.major, c.minor, c.values));
  MUST(cusparseSpGEMM_copy(PRODUCT));
  CHECK(c.whole() == a * b * alpha);
  printf("product: %d entries\n", c.count());
  BUFFERED(cusparseSDDMM, cusparseSDDMM_bufferSize, PLAIN, PLAIN, &one, dense(a), dense(b), &one, c.descr, C64,
           CUSPARSE_SDDMM_ALG_DEFAULT);
  CHECK(c.whole() == a * b * (alpha + one));

  Sparse second(other), sum(M, K), flipped(K, M);
  cusparseMatDescr_t general;
  MUST(cusparseCreateMatDescr(&general));
  int count = 0;
  bytes = 1 << 16;
  void* scratch = buffer();
  MUST(cusparseXcsrgeam2Nnz(h, M, K, general, left.count(), left.major, left.minor, general, second.count(),
                            second.major, second.minor, general, sum.major, &count, scratch));
  MUST(cusparseZcsrgeam2(h, M, K, (const cuDoubleComplex*)&alpha, general, left.count(), left.values, left.major,
                         left.minor, (const cuDoubleComplex*)&beta, general, second.count(), second.values,
                         second.major, second.minor, general, sum.values, sum.major, sum.minor, scratch));
  sum.recount(count);
  CHECK(sum.whole() == a * alpha + other * beta);
  BUFFERED(cusparseCsr2cscEx2, cusparseCsr2cscEx2_bufferSize, M, K, left.count(), left.values, left.major, left.minor,
           flipped.values, flipped.major, flipped.minor, C64, CUSPARSE_ACTION_NUMERIC, ZERO_BASED,
           CUSPARSE_CSR2CSC_ALG1);
  flipped.recount(left.count());
  CHECK(flipped.whole() == a.transposed());

  Managed<int> rows{2, 0, 2, 0}, columns{1, 3, 0, 1}, order(4), offsets(4);
  MUST(cusparseCreateIdentityPermutation(h, 4, order));
  MUST(cusparseXcoosortByRow(h, 3, 4, 4, rows, columns, order, scratch));
  MUST(cusparseXcoo2csr(h, rows, 4, 3, offsets, ZERO_BASED));
  MUST(cusparseXcsrsort(h, 3, 4, 4, general, offsets, columns, order, scratch));
  MUST(cusparseXcsr2coo(h, offsets, 4, 3, rows, ZERO_BASED));
  MUST(cudaDeviceSynchronize());
  for (int i = 0; i < 4; ++i) printf("offset %d; entry %d at %d, %d\n", offsets[i], order[i], rows[i], columns[i]);
}

void solves() {
  Matrix a = holes(M, M, 4), b = random(M, N, 6), x(M, N), column = random(M, 1, 7), y(M, 1);
  Sparse s(a);
  cusparseFillMode_t fill = CUSPARSE_FILL_MODE_LOWER;
  MUST(cusparseSpMatSetAttribute(s.descr, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
  cusparseSpSMDescr_t many;
  cusparseSpSVDescr_t single;
  MUST(cusparseSpSM_createDescr(&many));
  MUST(cusparseSpSV_createDescr(&single));
#define MANY PLAIN, PLAIN, &alpha, s.descr, dense(b), dense(x), C64, CUSPARSE_SPSM_ALG_DEFAULT, many
  BUFFERED(cusparseSpSM_analysis, cusparseSpSM_bufferSize, MANY);
  MUST(cusparseSpSM_solve(h, MANY));
  CHECK(a.lower() * x == b * alpha);
#define SINGLE ADJOINT, &one, s.descr, vector(column), vector(y), C64, CUSPARSE_SPSV_ALG_DEFAULT, single
  BUFFERED(cusparseSpSV_analysis, cusparseSpSV_bufferSize, SINGLE);
  MUST(cusparseSpSV_solve(h, SINGLE));
  CHECK(~a.lower() * y == column);

  // With no entry missing, the incomplete factors are the complete ones.
  a = positive(K, 8);
  Sparse lu(a), cholesky(a);
  cusparseMatDescr_t general;
  csrilu02Info_t lu_info;
  csric02Info_t cholesky_info;
  MUST(cusparseCreateMatDescr(&general));
  MUST(cusparseCreateCsrilu02Info(&lu_info));
  MUST(cusparseCreateCsric02Info(&cholesky_info));
  bytes = 1 << 16;
  void* scratch = buffer();
#define FACTOR(m, info) \
  h, K, m.count(), general, m.values, m.major, m.minor, info, CUSPARSE_SOLVE_POLICY_NO_LEVEL, scratch
  MUST(cusparseZcsrilu02_analysis(FACTOR(lu, lu_info)));
  MUST(cusparseZcsrilu02(FACTOR(lu, lu_info)));
  int position = 0;
  SHOW(cusparseXcsrilu02_zeroPivot(h, lu_info, &position) + position);
  MUST(cusparseZcsric02_analysis(FACTOR(cholesky, cholesky_info)));
  MUST(cusparseZcsric02(FACTOR(cholesky, cholesky_info)));
  Matrix both = lu.whole(), upper = ~(~both).lower(), lower = cholesky.whole().lower();
  CHECK((both - upper + identity(K)) * upper == a && lower * ~lower == a);

  Managed<double> below{0, 1, 1, 1}, middle{4, 4, 4, 4}, above{2, 2, 2, 0}, sides{8, 15, 22, 19};
  MUST(cusparseDgtsv2(h, 4, 1, below, middle, above, sides, 4, scratch));
  MUST(cudaDeviceSynchronize());
  printf("tridiagonal: %.3f %.3f %.3f %.3f\n", sides[0], sides[1], sides[2], sides[3]);
  Managed<double> dl{0, 0, 1, 1, 1, 1}, d{4, 5, 4, 5, 4, 5}, du{2, 0, 2, 0, 0, 0}, pair{8, 5, 15, 6, 14, 6};
  MUST(cusparseDgtsvInterleavedBatch(h, 0, 3, dl, d, du, pair, 2, scratch));
  MUST(cudaDeviceSynchronize());
  printf("interleaved: %.3f %.3f %.3f %.3f\n", pair[0], pair[1], pair[4], pair[5]);
  SHOW(cusparseSpMV(h, PLAIN, &one, lu.descr, vector(y), &one, vector(y), C64, CUSPARSE_SPMV_ALG_DEFAULT, scratch));
}

int main() {
  MUST(cusparseCreate(&h));
  for (auto format : {CUSPARSE_FORMAT_CSR, CUSPARSE_FORMAT_CSC, CUSPARSE_FORMAT_COO}) products(format);
  blocks_and_slices();
  sparse_results();
  solves();
  return cusparseDestroy(h);
}
