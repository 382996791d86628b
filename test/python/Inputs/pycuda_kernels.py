import numpy as np
import pycuda.autoinit  # noqa: F401
from pycuda import driver, gpuarray
from pycuda.compiler import DynamicModule, SourceModule

module = SourceModule("""
__constant__ float bias;
texture<float, 2> image;
__global__ void sample(float* out) { out[threadIdx.x] = tex2D(image, threadIdx.x + 1.0f, 0.5f) + bias; }
""")
driver.memcpy_htod(module.get_global("bias")[0], np.float32(100))
image = module.get_texref("image")
driver.matrix_to_texref(np.array([[0, 2, 6, 12]], np.float32), image, order="C")
image.set_filter_mode(driver.filter_mode.LINEAR)
out = np.zeros(3, np.float32)
module.get_function("sample")(driver.Out(out), block=(3, 1, 1), texrefs=[image])
print("a texture reference", out.tolist())

values = gpuarray.arange(1000, dtype=np.int32)
print("a reduction", gpuarray.sum(values * 2).get())

linked = DynamicModule()
linked.add_source("__device__ int seven() { return 7; }", ["-rdc=true"])
linked.add_source("__device__ int seven(); __global__ void use(int* out) { *out = seven(); }", ["-rdc=true"])
linked.add_stdlib("cudadevrt").link().get_function("use")(values, block=(1, 1, 1))
print("linked", values.get()[0])
