// A matrix times a vector, as it is first written: each thread walks a row.
KERNEL row_products(GLOBAL const float* matrix, GLOBAL const float* x, GLOBAL float* y, int columns) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < columns; k++) sum += matrix[row * columns + k] * x[k];
  y[row] = sum;
}
