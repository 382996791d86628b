// Lets one text be a CUDA kernel and an OpenCL kernel, so that both run the same algorithm line for line.
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define GLOBAL __global
#define __shared__ __local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define AXES(query) ((uint3)((uint)query(0), (uint)query(1), (uint)query(2)))
#define threadIdx AXES(get_local_id)
#define blockIdx AXES(get_group_id)
#define blockDim AXES(get_local_size)
#define gridDim AXES(get_num_groups)
#define atomicAdd atomic_add
#define expf exp
#define fmaxf fmax
#else
#define KERNEL __global__ void
#define GLOBAL
#endif
