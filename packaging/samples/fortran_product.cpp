#include <nvblas.h>

#include <cstdio>

int main() {
  const int size = 1;
  const float a = 2, b = 3, one = 1, zero = 0;
  float c = 0;
  sgemm_("N", "N", &size, &size, &size, &one, &a, &size, &b, &size, &zero, &c, &size);
  std::printf("%g\n", c);
}
