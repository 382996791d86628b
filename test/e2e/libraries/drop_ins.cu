// flags: -lcufftw -lcufft -lnvblas
// FFTW's interface against the definition of the transform, and NVBLAS.
#include <cufftw.h>
#include <nvblas.h>

#include <complex>
#include <cstdio>
#include <vector>

using Complex = std::complex<double>;
constexpr int kRows = 3, kColumns = 5, kHalf = kColumns / 2 + 1;

double input(int row, int column) { return row * row - 2 * column + row * column % 3; }

Complex wanted(int u, int v, int sign) {
  Complex sum;
  for (int row = 0; row < kRows; ++row)
    for (int column = 0; column < kColumns; ++column)
      sum +=
          input(row, column) * std::polar(1.0, sign * 2 * M_PI * (1.0 * u * row / kRows + 1.0 * v * column / kColumns));
  return sum;
}

template <class Error>
void report(const char* title, int columns, Error error) {
  double worst = 0;
  for (int i = 0; i < kRows * columns; ++i) worst += std::abs(error(i / columns, i % columns));
  printf("%s: %s\n", title, worst < 1e-3 ? "right" : "wrong");
}

/// Two transforms, interleaved with a third element that must be left alone.
void strided_batch() {
  std::vector<Complex> in(kRows * kColumns * 3), out(in.size(), 7);
  for (int i = 0; i < kRows * kColumns; ++i) in[3 * i + 1] = input(i / kColumns, i % kColumns);
  int n[] = {kRows, kColumns};
  fftw_plan plan = fftw_plan_many_dft(2, n, 2, (fftw_complex*)in.data(), nullptr, 3, 1, (fftw_complex*)out.data(),
                                      nullptr, 3, 1, FFTW_BACKWARD, FFTW_ESTIMATE);
  fftw_execute(plan);
  report("batch", kColumns, [&](int u, int v) { return out[3 * (u * kColumns + v) + 1] - wanted(u, v, 1); });
  report("gaps", kColumns, [&](int u, int v) { return out[3 * (u * kColumns + v) + 2] - 7.0; });
  fftw_destroy_plan(plan);
}

void real_in_place(const char* title, float* data) {
  auto* spectrum = (fftwf_complex*)data;
  for (int i = 0; i < kRows * 2 * kHalf; ++i) data[i] = input(i / (2 * kHalf), i % (2 * kHalf));
  fftwf_plan forward = fftwf_plan_dft_r2c_2d(kRows, kColumns, data, spectrum, FFTW_MEASURE);
  fftwf_iodim dimensions[] = {{kRows, kHalf, 2 * kHalf}, {kColumns, 1, 1}};
  fftwf_plan back = fftwf_plan_guru_dft_c2r(2, dimensions, 0, nullptr, spectrum, data, FFTW_ESTIMATE);
  fftwf_execute(forward);
  report(title, kHalf, [&](int u, int v) {
    return Complex(spectrum[u * kHalf + v][0], spectrum[u * kHalf + v][1]) - wanted(u, v, -1);
  });
  fftwf_execute_dft_c2r(back, spectrum, data);
  report("and back", kColumns,
         [&](int u, int v) { return data[u * 2 * kHalf + v] / (kRows * kColumns) - input(u, v); });
  fftwf_destroy_plan(forward), fftwf_destroy_plan(back);
}

int main() {
  strided_batch();
  float *host = (float*)fftwf_malloc(256), *managed;
  cudaMallocManaged(&managed, 256);
  real_in_place("host", host);
  real_in_place("managed", managed);
  int n[] = {2, 2, 2, 2};
  printf("four dimensions: %s\n", fftwf_plan_dft(4, n, nullptr, nullptr, FFTW_FORWARD, 0) ? "planned" : "refused");

  double a[] = {1, 2, 3, 4}, c[4], one = 1, zero = 0;
  dgemm_("N", "N", n, n, n, &one, a, n, a, n, &zero, c, n);
  printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);
}
