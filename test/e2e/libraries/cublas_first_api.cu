// flags: -lcublas
// The API of cublas.h, which has no handles. NVIDIA's library prints a wrong argument on standard output.
// UNSUPPORTED: gpu
#include <cublas.h>

#include <cstdio>

int main() {
  const double start[] = {2, 1, 0, 4, 1, -7, 3, 5};
  double *a, end[4];
  if (cublasInit() || cublasAlloc(12, sizeof *a, (void**)&a) || cublasSetVector(8, sizeof *a, start, 1, a, 1)) return 1;
  double *b = a + 4, *c = a + 8;
  cublasDgemm('n', 'T', 2, 2, 2, 1, a, 2, b, 2, 0, c, 2);
  cublasDtrsm('L', 'l', 'N', 'n', 2, 2, 2, a, 2, c, 2);
  cublasDsyrk('U', 'N', 2, 1, 1, a, 2, 1, c, 2);
  cublasDaxpy(2, -1, a, 1, c, 2);
  cublasGetVector(4, sizeof *a, c, 1, end, 1);
  printf("%g %g %g %g; dot %g, largest at %d\n", end[0], end[1], end[2], end[3], cublasDdot(4, a, 1, b, 1),
         cublasIdamax(4, b, 1));
  cublasDgemv('N', 2, 2, 1, a, 1, b, 1, 0, c, 1);
  int first = cublasGetError();
  printf("errors %d %d\n", first, cublasGetError());
  return cublasFree(a) || cublasShutdown();
}
