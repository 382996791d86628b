"""The ways in which CuPy takes a user's kernel."""

import cupy
import numpy
import pytest
from cupyx import jit
from cupyx.scipy import ndimage

SOURCE = """
__constant__ int step;
template <class T>
__global__ void count(T* out) { out[threadIdx.x] = step * threadIdx.x; }
extern "C" __global__ void ones(int* out) { out[threadIdx.x] = 1; }
"""


def test_module_with_a_template_and_a_constant():
    module = cupy.RawModule(code=SOURCE, name_expressions=["count<long>"])
    cupy.ndarray(1, "i", module.get_global("step")).set(numpy.array([3], "i"))
    out = cupy.empty(4, "l")
    module.get_function("count<long>")((1,), (4,), (out,))
    assert out.tolist() == [0, 3, 6, 9]


@pytest.mark.parametrize("backend", ["nvrtc", "nvcc"])
def test_raw_kernel(backend):
    out = cupy.empty(3, "i")
    cupy.RawKernel(SOURCE, "ones", backend=backend)((1,), (3,), (out,))
    assert out.tolist() == [1, 1, 1]


def test_error_names_its_place():
    with pytest.raises(cupy.cuda.compiler.CompileException, match=r":1:\d+: error: .*'missing'"):
        cupy.RawKernel("__global__ void f() { missing(); }", "f").compile()


def test_elementwise_and_reduction_kernels():
    x = cupy.asarray(numpy.array([[3.0, 4.0], [5.0, 12.0]]))
    assert cupy.ElementwiseKernel("T x", "T y", "y = x + i", "add_index")(x).tolist() == [[3, 5], [7, 15]]
    length = cupy.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "length")
    assert length(x, axis=1).tolist() == [5, 13]


def test_libcudacxx_that_includes_standard_headers():
    code = """#include <cuda/std/complex>
    extern "C" __global__ void f(double* p) { *p = norm(cuda::std::complex<double>(3, 4)); }"""
    result = cupy.zeros(1)
    cupy.RawKernel(code, "f")((1,), (1,), (result,))
    assert result.item() == 25


def test_kernel_in_python():
    @jit.rawkernel()
    def number(x):
        rows, columns = x.shape[0], x.shape[1]
        x[jit.threadIdx.x // columns, jit.threadIdx.x % columns] = jit.threadIdx.x * rows

    x = cupy.zeros((2, 2))
    number((1,), (4,), (x,))
    assert x.tolist() == [[0, 2], [4, 6]]


def test_filter_that_uses_type_traits():
    assert ndimage.correlate1d(cupy.arange(4.0), cupy.array([1.0, 0, 1])).tolist() == [1, 2, 4, 5]
