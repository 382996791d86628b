// Fourier transforms of one line of numbers, in double precision and with no scaling.
#pragma once

#include <complex>
#include <memory>
#include <vector>

template <class Real>
class kissfft;

namespace heddle::cufft {

using Complex = std::complex<double>;

/// The forward transform of complex numbers. Many threads may use one at once.
class ComplexLine {
 public:
  explicit ComplexLine(size_t length);
  ~ComplexLine();

  size_t length() const { return length_; }

  /// What one thread needs to run it.
  class Runner {
   public:
    explicit Runner(const ComplexLine& line);
    ~Runner();
    /// `in` and `out` must not overlap.
    void operator()(const Complex* in, Complex* out);

   private:
    const ComplexLine& line_;
    std::unique_ptr<kissfft<double>> own_;
    std::vector<Complex> padded_, spectrum_;
  };

 private:
  size_t length_;
  bool has_odd_radix_ = false;
  std::unique_ptr<kissfft<double>> fft_;
  std::vector<Complex> chirp_, chirp_spectrum_;  ///< Empty unless the length has a large prime factor.
};

enum class LineKind { Forward, Inverse, FromReal, ToReal };

/// A transform of any kind, on top of a `ComplexLine`.
class Line {
 public:
  Line(size_t length, bool is_real);

  size_t length() const { return length_; }

  class Runner {
   public:
    explicit Runner(const Line& line) : line_(line), run_(line.complex_), spare_(line.length_) {}
    /// In place. Real numbers lie side by side from the start of `data`, which has room for `length` complex ones.
    void operator()(LineKind kind, Complex* data);

   private:
    void from_real(Complex* data);
    void to_real(Complex* data);

    const Line& line_;
    ComplexLine::Runner run_;
    std::vector<Complex> spare_;
  };

 private:
  size_t length_;
  ComplexLine complex_;
  std::vector<Complex> twiddles_;  ///< Empty unless real numbers are taken in pairs.
};

}  // namespace heddle::cufft
