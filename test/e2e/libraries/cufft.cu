// flags: -lcufft -O1
// cuFFT against the definition of the transform, for every type, rank, layout and kind of length.
#include <cufft.h>

#include <complex>

#include "Inputs/arrays.h"

using Complex = std::complex<double>;
using Sizes = std::vector<int>;
constexpr int kBatch = 3;

/// Along each dimension in turn, term by term.
std::vector<Complex> by_definition(std::vector<Complex> values, const Sizes& sizes, int sign) {
  size_t step = values.size() / kBatch;
  for (int size : sizes) {
    step /= size;
    std::vector<Complex> sums(values.size()), roots;
    for (int j = 0; j < size; ++j) roots.push_back(std::polar(1.0, sign * 2 * M_PI * j / size));
    for (size_t i = 0; i < values.size(); ++i) {
      size_t k = i / step % size;
      for (int j = 0; j < size; ++j) sums[i] += values[i + (j - k) * step] * roots[j * k % size];
    }
    values = sums;
  }
  return values;
}

enum Placing { Dense, InPlace, Embedded, Interleaved };

/// One end of a transform.
struct Layout {
  Sizes sizes, embedding;
  int kept, parts, stride = 1, distance = 1;

  Layout(const Sizes& sizes, bool is_real, bool is_half, Placing placing)
      : sizes(sizes), embedding(sizes), kept(is_half ? sizes.back() / 2 + 1 : sizes.back()), parts(is_real ? 1 : 2) {
    embedding.back() = is_real && placing == InPlace ? sizes.back() / 2 * 2 + 2 : kept;
    for (int& size : embedding) distance *= size += placing == Embedded ? 2 * parts : 0;
    if (placing == Embedded) stride = 1 + parts, distance = distance * stride + 4;
    if (placing == Interleaved) stride = kBatch, distance = 1;
  }

  /// In reals, or -1 for the half of a spectrum that is left out.
  long place(size_t index) const {
    if (int(index % sizes.back()) >= kept) return -1;
    long offset = 0, step = stride;
    for (int axis = sizes.size(); axis-- > 0; index /= sizes[axis], step *= embedding[axis])
      offset += index % sizes[axis] * step;
    return (offset + index * distance) * parts;
  }
};

int execute(cufftHandle plan, cufftType type, void* in, void* out, int direction) {
  switch (type) {
    case CUFFT_C2C: return cufftExecC2C(plan, (cufftComplex*)in, (cufftComplex*)out, direction);
    case CUFFT_R2C: return cufftExecR2C(plan, (cufftReal*)in, (cufftComplex*)out);
    case CUFFT_C2R: return cufftExecC2R(plan, (cufftComplex*)in, (cufftReal*)out);
    case CUFFT_Z2Z: return cufftExecZ2Z(plan, (cufftDoubleComplex*)in, (cufftDoubleComplex*)out, direction);
    case CUFFT_D2Z: return cufftExecD2Z(plan, (cufftDoubleReal*)in, (cufftDoubleComplex*)out);
    default: return cufftExecZ2D(plan, (cufftDoubleComplex*)in, (cufftDoubleReal*)out);
  }
}

template <class Real>
bool is_right(cufftType type, Sizes sizes, Placing placing) {
  bool from_real = type == CUFFT_R2C || type == CUFFT_D2Z, to_real = type == CUFFT_C2R || type == CUFFT_Z2D;
  int direction = to_real || (!from_real && placing % 2) ? CUFFT_INVERSE : CUFFT_FORWARD;
  size_t count = kBatch;
  for (int size : sizes) count *= size;
  std::vector<double> seeds = noise<double>(2 * count, count);
  std::vector<Complex> input;
  for (size_t i = 0; i < count; ++i) input.emplace_back(seeds[i], from_real || to_real ? 0 : seeds[count + i]);
  if (to_real) input = by_definition(input, sizes, CUFFT_FORWARD);
  std::vector<Complex> expected = by_definition(input, sizes, direction);

  Layout from(sizes, from_real, to_real, placing), to(sizes, to_real, from_real, placing);
  size_t room = 64 * count + 8192;
  std::vector<Real> host(room);
  for (size_t i = 0; i < count; ++i)
    for (int part = 0; part < from.parts && from.place(i) >= 0; ++part)
      host[from.place(i) + part] = part ? input[i].imag() : input[i].real();
  DeviceArray<Real> in(host), apart(host), &out = placing == InPlace ? in : apart;
  cufftHandle plan;
  bool is_dense = placing <= InPlace;
  MUST(cufftPlanMany(&plan, sizes.size(), sizes.data(), is_dense ? nullptr : from.embedding.data(), from.stride,
                     from.distance, is_dense ? nullptr : to.embedding.data(), to.stride, to.distance, type, kBatch));
  MUST(execute(plan, type, in, out, direction));
  host = out.get();
  MUST(cufftDestroy(plan));
  double error = 0, norm = 0;
  for (size_t i = 0; i < count; ++i) {
    if (long place = to.place(i); place >= 0) {
      error += std::norm(Complex(host[place], to_real ? 0 : host[place + 1]) - expected[i]);
      norm += std::norm(expected[i]);
    }
  }
  return std::sqrt(error) <= std::sqrt(norm) * 20 * std::numeric_limits<Real>::epsilon();
}

int main() {
  const Sizes shapes[] = {{1}, {2}, {45}, {64}, {77}, {134}, {211}, {6, 10}, {9, 7}, {4, 5, 6}, {3, 1, 5}};
  for (cufftType type : {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D}) {
    printf("type %#x:", type);
    for (const Sizes& sizes : shapes) {
      printf(" ");
      for (Placing placing : {Dense, InPlace, Embedded, Interleaved})
        printf("%c",
               "-+"[type < CUFFT_Z2Z ? is_right<float>(type, sizes, placing) : is_right<double>(type, sizes, placing)]);
    }
    printf("\n");
  }

  DeviceArray<float> data(256, 1);
  auto* pairs = (cufftComplex*)data.data();
  cufftHandle plan;
  size_t bytes;
  int sizes[] = {2, 2, 2, 2};
  SHOW(cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
  SHOW(cufftPlan1d(&plan, 8, cufftType(1), 1));
  SHOW(cufftPlanMany(&plan, 4, sizes, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 1, sizes, sizes, 0, 2, sizes, 1, 2, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 1, sizes, sizes, 1, 0, sizes, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftCreate(&plan));
  SHOW(cufftExecC2C(plan, pairs, pairs, CUFFT_FORWARD));
  SHOW(cufftMakePlan1d(plan, 16, CUFFT_R2C, 1, &bytes));
  SHOW(cufftMakePlan1d(plan, 16, CUFFT_R2C, 1, &bytes));
  SHOW(cufftExecR2C(plan, data + 1, pairs + 64));
  SHOW(cufftDestroy(plan));
  SHOW(cufftDestroy(plan));
}
