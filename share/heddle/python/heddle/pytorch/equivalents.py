"""Dropout, softmax, products and a few more, in the forms that only a GPU has."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

Kernel = Callable[..., Any]


def fused_dropout(x: Tensor, keep: float, generator: Any = None) -> tuple[Tensor, Tensor]:
    mask = torch.empty_like(x, dtype=torch.uint8).bernoulli_(keep, generator=generator)
    return masked_scale(x, mask, 1 / keep if keep else 0), mask


def masked_scale(x: Tensor, mask: Tensor, scale: float) -> Tensor:
    return (x * mask).mul_(scale)


def native_dropout(x: Tensor, p: float, train: bool | None) -> tuple[Tensor, Tensor]:
    """The CPU's would draw from the CPU's generator."""
    if train is False:
        return x.clone(), torch.ones_like(x, dtype=torch.bool)
    result, mask = fused_dropout(x, 1 - p)
    return result, mask.view(torch.bool)


def softmax(kernel: Kernel, x: Tensor, dim: int, half_to_float: bool, **out: Tensor) -> Tensor:
    return kernel(x.float() if half_to_float else x, dim, False, **out)


def softmax_backward(kernel: Kernel, gradient: Tensor, result: Tensor, dim: int, input_dtype: Any) -> Tensor:
    return kernel(gradient, result, dim, gradient.dtype).to(input_dtype)


def with_out_dtype(product: Kernel) -> Kernel:
    """A product of 16-bit floats that may give its sums unrounded."""

    def kernel(*args: Any, out: Tensor | None = None, **scalars: Any) -> Tensor:
        *operands, dtype = args
        left, right = operands[-2:]
        if left.dtype != right.dtype:
            raise RuntimeError("input dtypes must be the same")
        if dtype != left.dtype and (dtype != torch.float32 or left.dtype not in (torch.half, torch.bfloat16)):
            raise RuntimeError("out_dtype must be the same as input dtype or fp32 for fp16/bf16 inputs")
        return product(*(operand.to(dtype) for operand in operands), out=out, **scalars)

    return kernel


def lu_factor(kernel: Kernel, matrix: Tensor, *, pivot: bool = True, check_errors: bool = False) -> Any:
    """Only a GPU factors without pivoting."""
    if pivot:
        return kernel(matrix, check_errors=check_errors)
    factors, pivots, info = kernel(matrix)  # For its checks and layouts.
    factors.copy_(matrix)
    info.zero_()
    for step in range(pivots.size(-1)):
        diagonal, below = factors[..., step, step], factors[..., step + 1:, step]
        info.masked_fill_((diagonal == 0) & (info == 0), step + 1)
        below /= torch.where(diagonal == 0, 1, diagonal)[..., None]
        factors[..., step + 1:, step + 1:] -= below[..., None] * factors[..., step, None, step + 1:]
        pivots[..., step] = step + 1
    if check_errors and info.any():
        raise RuntimeError("torch.linalg.lu_factor_ex: a diagonal element of U is zero")
    return factors, pivots, info


def lu(kernel: Kernel, matrix: Tensor, *, pivot: bool = True) -> Any:
    if pivot:
        return kernel(matrix)
    return torch.lu_unpack(*torch.linalg.lu_factor_ex(matrix, pivot=False)[:2], unpack_pivots=False)


def histogram(kernel: Kernel, x: Tensor, *args: Any) -> Tensor:
    is_integer = not (x.is_floating_point() or x.is_complex() or x.dtype == torch.bool)
    return kernel(x.double(), *args).to(x.dtype) if is_integer else kernel(x, *args)


def with_bool(kernel: Kernel, x: Tensor, *args: Any) -> Any:
    """For an operator whose first result is made of its input's elements."""
    if x.dtype != torch.bool:
        return kernel(x, *args)
    result = kernel(x.view(torch.uint8), *args)
    return result.view(torch.bool) if isinstance(result, Tensor) else (result[0].view(torch.bool), *result[1:])


def trace(kernel: Kernel, x: Tensor) -> Tensor:
    return kernel(x.long() if x.dtype == torch.bool else x)


def nansum(kernel: Kernel, x: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    if x.is_complex():
        return x.masked_fill(x.isnan(), 0).sum(dim, keepdim, dtype=dtype)
    return kernel(x, dim, keepdim, dtype=dtype)


EQUIVALENTS: dict[str, Kernel] = {
    "native_dropout": native_dropout,
    "_fused_dropout": fused_dropout,
    "_masked_scale": masked_scale,
    **{f"{name}.{overload}": with_out_dtype(getattr(torch, name))
       for name in ("mm", "bmm", "addmm", "baddbmm") for overload in ("dtype", "dtype_out")},
}

ADAPTERS: dict[str, Kernel] = {
    **dict.fromkeys(["_softmax", "_softmax.out", "_log_softmax", "_log_softmax.out"], softmax),
    **dict.fromkeys(["_softmax_backward_data", "_log_softmax_backward_data"], softmax_backward),
    "linalg_lu_factor_ex": lu_factor,
    "linalg_lu": lu,
    "histc": histogram,
    **dict.fromkeys(["median", "median.dim", "reflection_pad1d", "reflection_pad2d", "reflection_pad3d"], with_bool),
    "trace": trace,
    "nansum": nansum,
}
