#!/usr/bin/env python3
"""Times `load_inline` for two different extensions, and then for a third with NVIDIA's nvcc, if a toolkit is given.

usage: build/bin/heddle exec -- .deps/pytorch/bin/python bench/extension_speed.py [/usr/local/cuda]

The first build precompiles PyTorch's headers, unless the cache has them.
"""

import os
import resource
import sys
import tempfile
import time

os.environ["TORCH_NO_COMPILER_WRAPPER"] = "1"  # No ccache.
import torch
from torch.utils import cpp_extension

SOURCE = """
#include <torch/extension.h>

template <class T>
__global__ void scale_kernel(T* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= FACTOR;
}

torch::Tensor scale(torch::Tensor x) {
  torch::Tensor y = x.clone();
  AT_DISPATCH_FLOATING_TYPES(y.scalar_type(), "scale", [&] {
    scale_kernel<<<y.numel() / 256 + 1, 256>>>(y.data_ptr<scalar_t>(), y.numel());
  });
  return y;
}
"""


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def build(title: str, factor: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cpu, wall = cpu_seconds(), time.monotonic()
        module = cpp_extension.load_inline(f"scale_{factor}", "torch::Tensor scale(torch::Tensor x);",
                                           SOURCE.replace("FACTOR", str(factor)), functions=["scale"],
                                           build_directory=folder)
        print(f"{title}: {time.monotonic() - wall:.1f} s, and {cpu_seconds() - cpu:.1f} s of CPU time", flush=True)
    if title != "nvcc":  # Its runtime's headers are NVIDIA's, and only the build is of interest.
        assert module.scale(torch.ones(3, device="cuda")).tolist() == [factor] * 3


build("first", 2)
build("second", 3)
if len(sys.argv) > 1:
    cpp_extension.CUDA_HOME, os.environ["HEDDLE_PRECOMPILE"] = sys.argv[1], ""
    build("nvcc", 4)
