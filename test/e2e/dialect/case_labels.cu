// flags: -w
// In device code a label may jump past initializers, and each declaration still means what it says.
struct Pair {
  int first, second;
  __device__ Pair(int x) : first(x), second(2 * x) {}
};

template <class T>
__global__ void pick(T choice) {
  int outer = 100, total = 0;
  switch (choice) {
    case 1:
      int inner = 5, outer = 6;
      auto half = inner * 0.5;
      int& sum = total;
      sum = inner + outer + int(4 * half);
      break;
    case 2:
      const int digits[] = {7, 8};
      Pair pair(digits[1]);
      total = pair.second;
      break;
    default: total = -1;
  }
  printf("%d %d\n", total, outer);
}

int main() {
  for (int choice = 1; choice <= 3; choice++) pick<<<1, 1>>>(choice);
  return cudaDeviceSynchronize();
}
