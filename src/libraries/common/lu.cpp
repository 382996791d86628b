#include "libraries/common/lu.h"

#include <algorithm>

namespace heddle::libraries {

void check_pivots(const int* pivots, int64_t count, int64_t least, int64_t most) {
  for (int64_t i = 0; i < count; ++i)
    if (pivots[i] < least || pivots[i] > most || pivots[i] == 0)
      throw Cpu::Fault{"made an illegal memory access: pivot " + std::to_string(i) + " is " +
                       std::to_string(pivots[i]) + ", which is no row of the matrix"};
}

int factor_lu(const View& a, int* pivots) {
  int info = 0;
  if (pivots) {
    Fortran(a.type, "getrf")({a.rows, a.columns, a.data, a.pitch, pivots, &info});
    return info;
  }
  with_blas_type(a.type, [&]<class T>(T zero) {
    for (int64_t step = 0; step < std::min(a.rows, a.columns); ++step) {
      T* column = &a.at<T>(0, step);
      if (column[step] == zero) {
        if (!info) info = int(step) + 1;
        continue;
      }
      for (int64_t row = step + 1; row < a.rows; ++row) column[row] /= column[step];
      for (int64_t later = step + 1; later < a.columns; ++later) {
        T* other = &a.at<T>(0, later);
        for (int64_t row = step + 1; row < a.rows; ++row) other[row] -= column[row] * other[step];
      }
    }
  });
  return info;
}

void solve_lu(char operation, const View& factors, const int* pivots, const View& b) {
  if (!b.data) return;
  std::vector<int> in_place;
  if (!pivots) {
    for (int row = 1; row <= factors.rows; ++row) in_place.push_back(row);
    pivots = in_place.data();
  }
  check_pivots(pivots, factors.rows, 1, factors.rows);
  Fortran(b.type,
          "getrs")({operation, b.rows, b.columns, factors.data, factors.pitch, pivots, b.data, b.pitch, kUnreadInfo});
}

}  // namespace heddle::libraries
