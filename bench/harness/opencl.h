// Buffers and launches on the first OpenCL platform. The program runs in bench/, to find the kernels.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <map>
#include <string>

inline void check(cl_int status, const char* what) {
  if (status != CL_SUCCESS) fail(what, status);
}

struct OpenCl {
  cl_context context;
  cl_command_queue queue;
  cl_program program;
  std::map<std::string, cl_kernel> kernels;

  OpenCl() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr), "clGetDeviceIDs");
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context, device, 0, nullptr);
    const char* source = "#include \"harness/dialect.h\"\n#include \"" BENCH_KERNELS "\"\n";
    program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    check(clBuildProgram(program, 1, &device, "-cl-mad-enable -I.", nullptr, nullptr), "clBuildProgram");
  }
};

inline OpenCl& opencl() {
  static OpenCl state;
  return state;
}

inline void finish() { check(clFinish(opencl().queue), "clFinish"); }

template <class T>
class Buffer {
 public:
  explicit Buffer(std::vector<T> values) : count_(values.size()) {
    cl_int status = CL_SUCCESS;
    memory_ = clCreateBuffer(opencl().context, CL_MEM_COPY_HOST_PTR, count_ * sizeof(T), values.data(), &status);
    check(status, "clCreateBuffer");
  }
  explicit Buffer(size_t count) : Buffer(std::vector<T>(count)) {}

  cl_int pass(cl_kernel kernel, cl_uint index) const {
    return clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&memory_));
  }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    check(clEnqueueReadBuffer(opencl().queue, memory_, CL_TRUE, 0, count_ * sizeof(T), values.data(), 0, nullptr,
                              nullptr),
          "clEnqueueReadBuffer");
    return values;
  }

 private:
  cl_mem memory_;
  size_t count_;
};

template <class T>
cl_int pass(cl_kernel kernel, cl_uint index, const Buffer<T>& buffer) {
  return buffer.pass(kernel, index);
}

template <class T>
cl_int pass(cl_kernel kernel, cl_uint index, const T& value) {
  return clSetKernelArg(kernel, index, sizeof value, &value);
}

template <class... Arguments>
void launch(const char* name, Extent grid, Extent block, const Arguments&... arguments) {
  cl_kernel& kernel = opencl().kernels[name];
  if (!kernel) kernel = clCreateKernel(opencl().program, name, nullptr);
  cl_uint index = 0;
  (check(pass(kernel, index++, arguments), "clSetKernelArg"), ...);
  const size_t local[] = {block.x, block.y}, global[] = {size_t{grid.x} * block.x, size_t{grid.y} * block.y};
  check(clEnqueueNDRangeKernel(opencl().queue, kernel, 2, nullptr, global, local, 0, nullptr, nullptr), name);
}

#define LAUNCH(kernel, grid, block, ...) launch(#kernel, grid, block, __VA_ARGS__)
