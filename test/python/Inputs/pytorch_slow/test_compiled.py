"""A custom operator from an extension, under autograd and `torch.compile`."""

import pytest
import torch
from torch.testing import assert_close
from torch.utils.cpp_extension import load_inline

SOURCE = r"""
#include <ATen/core/Tensor.h>
#include <ATen/ops/zeros_like.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

__global__ void add_cubes(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += x[i] * x[i] * x[i];
}

at::Tensor cube(const at::Tensor& given, int64_t threads) {
  at::Tensor x = given.contiguous(), y = at::zeros_like(x);
  add_cubes<<<x.numel() / threads + 1, threads, 0, c10::cuda::getCurrentCUDAStream()>>>(
      x.const_data_ptr<float>(), y.mutable_data_ptr<float>(), x.numel());
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return y;
}

TORCH_LIBRARY(cubes, m) { m.def("cube(Tensor x, int threads) -> Tensor"); }
TORCH_LIBRARY_IMPL(cubes, CUDA, m) { m.impl("cube", cube); }
"""


@pytest.fixture(scope="module")
def cube():
    load_inline("cubes", "", SOURCE, is_python_module=False, no_implicit_headers=True)
    torch.library.register_fake("cubes::cube", lambda x, threads: x.new_empty(x.shape))
    torch.library.register_autograd("cubes::cube", lambda ctx, gradient: (3 * ctx.saved_tensors[0]**2 * gradient, None),
                                    setup_context=lambda ctx, inputs, output: ctx.save_for_backward(inputs[0]))
    return torch.ops.cubes.cube


def test_bad_launch_raises(cube):
    with pytest.raises(RuntimeError, match="CUDA error: invalid"):
        cube(torch.ones(3, device="cuda"), 2048)


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_compiled_with_attention(cube, mode):
    def model(x, cubed):
        x = cubed(x).softmax(-1).half()
        return torch.nn.functional.scaled_dot_product_attention(x, x, x, is_causal=True).float().square().sum()

    compiled = torch.compile(lambda x: model(x, lambda y: cube(y, 64)), fullgraph=True, mode=mode)
    for _ in range(3):
        x = torch.randn(1, 2, 8, 16, device="cuda", requires_grad=True)
        got, wanted = ((y.detach().clone(), torch.autograd.grad(y, x)[0].clone())
                       for y in (compiled(x), model(x, lambda y: y**3)))
        assert_close(got, wanted, rtol=1e-2, atol=1e-2)
