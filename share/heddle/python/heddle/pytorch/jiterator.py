"""`torch.cuda.jiterator`, which makes an elementwise kernel of a function template. PyTorch's makes machine code."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

THREADS = 128
_TYPES = {torch.bool: "bool", torch.uint8: "uint8_t", torch.int8: "int8_t", torch.int16: "int16_t",
          torch.int32: "int32_t", torch.int64: "int64_t", torch.float32: "float", torch.float64: "double",
          torch.complex64: "cuda::std::complex<float>", torch.complex128: "cuda::std::complex<double>"}
_WIDER = {torch.half: torch.float32, torch.bfloat16: torch.float32, torch.complex32: torch.complex64}


@functools.cache
def _compile(code: str, name: str, by_reference: bool, kind: Any, inputs: int, scalars: tuple[Any, ...], outputs: int,
             device: int) -> Any:
    types = ["T"] * inputs + [_TYPES[scalar] for scalar in scalars] + ["T"] * outputs
    elements = [f"heddle_{k}[{0 if inputs <= k < len(types) - outputs else 'heddle_i'}]" for k in range(len(types))]
    result = "" if by_reference else f"{elements.pop()} = "
    source = f"""
#include <cstdint>
{"#include <cuda/std/complex>" if "complex" in "".join([_TYPES[kind], *types]) else ""}
#pragma clang force_cuda_host_device begin
{code}
#pragma clang force_cuda_host_device end
extern "C" __global__ void heddle_elementwise(const int64_t* heddle_count,
    {", ".join(f"{_TYPES[kind] if each == 'T' else each}* heddle_{k}" for k, each in enumerate(types))}) {{
  int64_t heddle_i = int64_t(blockIdx.x) * {THREADS} + threadIdx.x;
  if (heddle_i < *heddle_count) {result}{name}<{_TYPES[kind]}>({", ".join(elements)});
}}"""
    return torch.cuda._compile_kernel(source, "heddle_elementwise")


def run(code: str, name: str, by_reference: bool, outputs: int, tensors: Sequence[Any],
        scalars: dict[str, Any]) -> Tensor | tuple[Tensor, ...]:
    for number, tensor in enumerate(tensors):
        if not isinstance(tensor, Tensor):
            raise RuntimeError(f"{number} of input tensors tuple is not a Tensor")  # noqa: TRY004 - as PyTorch's.
    with torch.no_grad():
        # Another elementwise operator has the same checks, and its result the same shape, layout and type.
        model: Any = functools.reduce(torch.mul, tensors, True)
        if not model.is_cuda:
            raise RuntimeError("jiterator needs tensors on a CUDA device")
        kind = _WIDER.get(model.dtype, model.dtype)
        operands = [torch.empty_like(model, dtype=kind).copy_(x) for x in tensors]
        extras = [torch.full([], x, dtype=type(x), device=model.device) for x in scalars.values()]
        results = [torch.empty_like(model, dtype=kind) for _ in range(outputs)]
        if count := model.numel():
            with torch.cuda.device(model.device):
                kernel = _compile(code, name, by_reference, kind, len(operands), tuple(x.dtype for x in extras),
                                  outputs, model.device.index)
                kernel((-(-count // THREADS), 1, 1), (THREADS, 1, 1),
                       [model.new_full([], count, dtype=torch.int64), *operands, *extras, *results])
        results = [x.to(model.dtype) for x in results]
    return results[0] if outputs == 1 else tuple(results)
