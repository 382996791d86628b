// OpenBLAS, loaded when a CPU first needs it, so that a program also starts on a GPU machine that lacks it.
// It is called through its Fortran interface, which is the same for real and complex numbers.
#pragma once

#include <cublas_api.h>

#include <string>
#include <type_traits>

namespace heddle::cublas {

/// Says why, if it cannot be loaded.
bool load_openblas();
/// Keeps OpenBLAS to the device's workers, unless the program itself loaded it.
void limit_openblas_threads(unsigned count);
void* openblas_symbol(const std::string& name);

template <class T>
inline constexpr char kLetter = std::is_same_v<T, float>       ? 's'
                                : std::is_same_v<T, double>    ? 'd'
                                : std::is_same_v<T, cuComplex> ? 'c'
                                                               : 'z';

/// The routine `prefix`, the letter of `T`, `name`. Requires `load_openblas`.
template <class T, class Returned = void>
class Blas {
 public:
  explicit Blas(const char* name, const char* prefix = "")
      : function_(openblas_symbol(std::string(prefix) + kLetter<T> + name + '_')) {}

  template <class... Arguments>
  Returned operator()(const Arguments&... arguments) const {
    return call(by_reference(arguments)...);
  }

 private:
  template <class... Pointers>
  Returned call(Pointers... pointers) const {
    return reinterpret_cast<Returned (*)(Pointers...)>(function_)(pointers...);
  }

  static const void* by_reference(const void* pointer) { return pointer; }
  static const void* by_reference(const int& number) { return &number; }
  static const void* by_reference(const T& scalar) { return &scalar; }
  static const void* by_reference(cublasOperation_t operation) { return &"NTC"[operation]; }
  static const void* by_reference(cublasFillMode_t part) { return &"LU"[part]; }
  static const void* by_reference(cublasDiagType_t diagonal) { return &"NU"[diagonal]; }
  static const void* by_reference(cublasSideMode_t side) { return &"LR"[side]; }

  void* function_;
};

}  // namespace heddle::cublas
