// KISS FFT does the work. Around it:
//  - It takes time p per element for a prime factor p, so a length with a large one becomes a convolution with a chirp
//    (Bluestein's algorithm), done by transforms of a power of two.
//  - An even number of reals is transformed as half as many complex numbers, and the two spectra are then separated.
//  - An inverse transform is a forward one with its results in reverse order.
#include "libraries/cufft/line.h"

#include <algorithm>
#include <bit>
#include <kissfft/kissfft.hh>
#include <numbers>

namespace heddle::cufft {
namespace {

constexpr size_t kLargestOwnRadix = 5;  ///< Above this, KISS FFT writes to a buffer in its plan.
constexpr size_t kLargestDirectRadix = 61;

bool has_factor_above(size_t number, size_t limit) {
  for (size_t factor = 2; factor <= limit; ++factor)
    while (number % factor == 0) number /= factor;
  return number > 1;
}

/// The point at this fraction of a clockwise turn.
Complex turn(size_t part, size_t whole) {
  return std::polar(1.0, -2 * std::numbers::pi * double(part) / double(whole));
}

Complex times_i(Complex z) { return {-z.imag(), z.real()}; }

void reverse_into(const Complex* in, size_t length, Complex* out) {
  out[0] = in[0];
  std::reverse_copy(in + 1, in + length, out + 1);
}

}  // namespace

ComplexLine::ComplexLine(size_t length) : length_(length) {
  if (!has_factor_above(length, kLargestDirectRadix)) {
    has_odd_radix_ = length == 1 || has_factor_above(length, kLargestOwnRadix);
    fft_ = std::make_unique<kissfft<double>>(length, false);
    return;
  }
  size_t padded = std::bit_ceil(2 * length - 1);
  fft_ = std::make_unique<kissfft<double>>(padded, false);
  std::vector<Complex> filter(padded);
  chirp_.resize(length);
  for (size_t i = 0, square = 0; i < length; square = (square + 2 * i++ + 1) % (2 * length)) {
    chirp_[i] = turn(square, 2 * length);
    filter[i] = filter[(padded - i) % padded] = std::conj(chirp_[i]) / double(padded);
  }
  chirp_spectrum_.resize(padded);
  fft_->transform(filter.data(), chirp_spectrum_.data());
}

ComplexLine::~ComplexLine() = default;

ComplexLine::Runner::Runner(const ComplexLine& line)
    : line_(line),
      own_(line.has_odd_radix_ ? std::make_unique<kissfft<double>>(*line.fft_) : nullptr),
      padded_(line.chirp_spectrum_.size()),
      spectrum_(padded_.size()) {}

ComplexLine::Runner::~Runner() = default;

void ComplexLine::Runner::operator()(const Complex* in, Complex* out) {
  const kissfft<double>& fft = own_ ? *own_ : *line_.fft_;
  if (padded_.empty()) return fft.transform(in, out);
  size_t length = line_.length_;
  for (size_t i = 0; i < padded_.size(); ++i) padded_[i] = i < length ? in[i] * line_.chirp_[i] : 0;
  fft.transform(padded_.data(), spectrum_.data());
  for (size_t i = 0; i < padded_.size(); ++i) spectrum_[i] = std::conj(spectrum_[i] * line_.chirp_spectrum_[i]);
  fft.transform(spectrum_.data(), padded_.data());
  for (size_t i = 0; i < length; ++i) out[i] = std::conj(padded_[i]) * line_.chirp_[i];
}

Line::Line(size_t length, bool is_real) : length_(length), complex_(is_real && length % 2 == 0 ? length / 2 : length) {
  if (complex_.length() == length) return;
  for (size_t i = 0; i <= length / 2; ++i) twiddles_.push_back(turn(i, length));
}

void Line::Runner::operator()(LineKind kind, Complex* data) {
  if (kind == LineKind::FromReal) return from_real(data);
  if (kind == LineKind::ToReal) return to_real(data);
  run_(data, spare_.data());
  if (kind == LineKind::Inverse) return reverse_into(spare_.data(), spare_.size(), data);
  std::ranges::copy(spare_, data);
}

void Line::Runner::from_real(Complex* data) {
  size_t length = line_.length_, half = length / 2;
  if (line_.twiddles_.empty()) {
    std::copy_n(reinterpret_cast<const double*>(data), length, spare_.begin());
    return run_(spare_.data(), data);
  }
  run_(data, spare_.data());
  spare_[half] = spare_[0];
  for (size_t i = 0; i <= half; ++i) {
    Complex here = spare_[i], mirrored = std::conj(spare_[half - i]);
    data[i] = 0.5 * (here + mirrored - times_i(line_.twiddles_[i] * (here - mirrored)));
  }
  data[half].imag(0);
}

void Line::Runner::to_real(Complex* data) {
  size_t length = line_.length_, half = length / 2;
  data[0].imag(0);
  if (line_.twiddles_.empty()) {
    for (size_t i = 1; i <= half; ++i) data[length - i] = std::conj(data[i]);
    run_(data, spare_.data());
    for (size_t i = 0; i < length; ++i) reinterpret_cast<double*>(data)[i] = spare_[i ? length - i : 0].real();
    return;
  }
  data[half].imag(0);
  for (size_t i = 0; i < half; ++i) {
    Complex here = data[i], mirrored = std::conj(data[half - i]);
    spare_[i] = here + mirrored + times_i(std::conj(line_.twiddles_[i]) * (here - mirrored));
  }
  run_(spare_.data(), spare_.data() + half);
  reverse_into(spare_.data() + half, half, data);
}

}  // namespace heddle::cufft
