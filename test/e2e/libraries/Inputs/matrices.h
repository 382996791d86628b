// Small complex matrices in managed memory, with the arithmetic to check a library's results by.
#pragma once

#include <cuComplex.h>

#include <complex>
#include <cstring>
#include <initializer_list>

#include "arrays.h"

/// Says nothing if it holds, so that a test's output shows only its numbers and its failures.
#define CHECK(...) \
  (cudaDeviceSynchronize() == cudaSuccess && (__VA_ARGS__) ? 0 : printf("line %d is wrong\n", __LINE__))

/// Zeros that last until the program ends. They are cut from one allocation, since a GPU is slow to make each.
inline void* managed_bytes(size_t bytes) {
  static char* next = [] {
    void* arena;
    MUST(cudaMallocManaged(&arena, 8 << 20));
    return static_cast<char*>(memset(arena, 0, 8 << 20));
  }();
  bytes = (bytes + 255) / 256 * 256;
  return (next += bytes) - bytes;
}

template <class T>
struct Managed {
  explicit Managed(size_t count) : data(static_cast<T*>(managed_bytes(count * sizeof(T)))) {}
  Managed(std::initializer_list<T> values) : Managed(values.size()) { std::copy(values.begin(), values.end(), data); }
  operator T*() const { return data; }

  T* data;
};

using Complex = std::complex<double>;

/// Stored by columns.
struct Matrix {
  Matrix(int rows, int columns) : rows(rows), columns(columns), values(rows * columns) {}
  template <class Element>
  Matrix(int rows, int columns, Element element) : Matrix(rows, columns) {
    for (int j = 0; j < columns; ++j)
      for (int i = 0; i < rows; ++i) (*this)(i, j) = element(i, j);
  }
  Matrix(const Matrix& other) : Matrix(other.rows, other.columns, [&](int i, int j) { return other(i, j); }) {}
  Matrix& operator=(Matrix other) { return rows = other.rows, columns = other.columns, values = other.values, *this; }

  operator cuDoubleComplex*() const { return reinterpret_cast<cuDoubleComplex*>(values.data); }
  operator void*() const { return values.data; }
  Complex& operator()(int row, int column) const { return values[column * rows + row]; }

  Matrix corner(int height, int width) const {
    return {height, width, [&](int i, int j) { return (*this)(i, j); }};
  }
  Matrix lower() const {
    return {rows, columns, [&](int i, int j) { return i >= j ? (*this)(i, j) : 0; }};
  }
  Matrix transposed() const {
    return {columns, rows, [&](int i, int j) { return (*this)(j, i); }};
  }
  /// The conjugate transpose.
  Matrix operator~() const {
    return {columns, rows, [&](int i, int j) { return conj((*this)(j, i)); }};
  }
  Matrix operator+(const Matrix& b) const {
    return {rows, columns, [&](int i, int j) { return (*this)(i, j) + b(i, j); }};
  }
  Matrix operator-(const Matrix& b) const { return *this + b * -1.0; }
  Matrix operator*(Complex scale) const {
    return {rows, columns, [&](int i, int j) { return (*this)(i, j) * scale; }};
  }
  Matrix operator*(const Matrix& b) const {
    return {rows, b.columns, [&](int i, int j) {
              Complex sum = 0;
              for (int k = 0; k < columns; ++k) sum += (*this)(i, k) * b(k, j);
              return sum;
            }};
  }
  bool operator==(const Matrix& b) const {
    bool is_close = rows == b.rows && columns == b.columns;
    for (int i = 0; is_close && i < rows * columns; ++i) is_close = abs(values[i] - b.values[i]) < 1e-8;
    return is_close;
  }

  int rows, columns;
  Managed<Complex> values;
};

inline Matrix identity(int n) {
  return {n, n, [](int i, int j) { return i == j; }};
}
inline Matrix diagonal(const double* values, int n) {
  return {n, n, [&](int i, int j) { return i == j ? values[i] : 0; }};
}

inline Matrix random(int rows, int columns, unsigned seed) {
  std::vector<double> parts = noise<double>(2 * rows * columns, seed);
  return {rows, columns, [&](int i, int j) { return Complex(parts[j * rows + i], parts[(columns + j) * rows + i]); }};
}

/// Hermitian and positive definite.
inline Matrix positive(int n, unsigned seed) { return random(n, n, seed) * ~random(n, n, seed) + identity(n); }
