extern "C" __global__ void greet() { printf("hello from a kernel\n"); }
