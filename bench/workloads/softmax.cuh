// A block for each row: its maximum, the sum of its exponentials, and their shares.
KERNEL softmax(GLOBAL const float* in, GLOBAL float* out, int width) {
  __shared__ float partial[128];
  int t = threadIdx.x;
  in += blockIdx.x * width, out += blockIdx.x * width;
  float most = -1e30f, sum = 0;
  for (int i = t; i < width; i += blockDim.x) most = fmaxf(most, in[i]);
  partial[t] = most;
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) partial[t] = fmaxf(partial[t], partial[t + step]);
  }
  __syncthreads();
  most = partial[0];
  __syncthreads();
  for (int i = t; i < width; i += blockDim.x) sum += out[i] = expf(in[i] - most);
  partial[t] = sum;
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) partial[t] += partial[t + step];
  }
  __syncthreads();
  float scale = 1 / partial[0];
  for (int i = t; i < width; i += blockDim.x) out[i] *= scale;
}
