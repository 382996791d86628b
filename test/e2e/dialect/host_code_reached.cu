// flags: -w
// A kernel that does reach host code through a __host__ __device__ function fails, and does not carry on.
int on_host(int x) { return x; }
__host__ __device__ int both(int x) { return x ? on_host(x) : 0; }
__global__ void kernel(int x) { printf("got %d\n", both(x)); }

int main() {
  for (int x : {0, 1}) {
    kernel<<<1, 1>>>(x);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  }
}
