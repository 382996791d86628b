"""On a GPU, the statistics of 16-bit floats are kept in 32 bits. Autograd and compiled graphs count on that."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

Kernel = Callable[..., Any]


def wide(x: Any) -> Any:
    return x.float() if isinstance(x, Tensor) and x.dtype in (torch.half, torch.bfloat16) else x


def like(x: Tensor | None, model: Tensor | None) -> Tensor | None:
    return x if x is None or model is None else x.to(model.dtype)


def layer_norm(kernel: Kernel, x: Tensor, shape: Sequence[int], weight: Tensor | None, bias: Tensor | None,
               eps: float) -> tuple[Tensor, Tensor, Tensor]:
    for parameter in (weight, bias):
        if parameter is not None and parameter.dtype != x.dtype:  # A CPU allows the mixture.
            raise RuntimeError(f"expected scalar type {_type_name(x)} but found {_type_name(parameter)}")
    result, mean, rstd = kernel(wide(x), shape, wide(weight), wide(bias), eps)
    return result.to(x.dtype), mean, rstd


def _type_name(x: Tensor) -> str:
    return str(x.type().rpartition(".")[2].removesuffix("Tensor"))


def layer_norm_backward(kernel: Kernel, gradient: Tensor, x: Tensor, *rest: Any) -> tuple[Tensor | None, ...]:
    return tuple(like(result, x) for result in kernel(wide(gradient), wide(x), *map(wide, rest)))


def batch_norm(kernel: Kernel, x: Tensor, *rest: Any) -> tuple[Tensor, ...]:
    widened = [wide(argument) for argument in rest]
    result, *statistics = kernel(wide(x), *widened)
    for running, updated in zip(rest[2:4], widened[2:4]):
        if running is not updated:
            running.copy_(updated)
    if len(rest) == 7 and not rest[4]:  # Not in training. Only a GPU then gives the statistics that it used.
        statistics = [widened[2].clone(), (widened[3] + rest[6]).rsqrt()]
    return result.to(x.dtype), *statistics


def batch_norm_backward(kernel: Kernel, gradient: Tensor, x: Tensor, weight: Tensor | None,
                        *rest: Any) -> tuple[Tensor | None, ...]:
    for_x, for_weight, for_bias = kernel(wide(gradient), wide(x), wide(weight), *map(wide, rest))
    return like(for_x, x), like(for_weight, weight), like(for_bias, weight)


def rms_norm_backward(gradient: Tensor, x: Tensor, shape: Sequence[int], rstd: Tensor, weight: Tensor | None,
                      wanted: Sequence[bool]) -> tuple[Tensor | None, Tensor | None]:
    inner = list(range(-len(shape), 0))
    rstd = rstd.reshape(*x.shape[:-len(shape)], *(1 for _ in shape))
    normalized, gradient = wide(x) * rstd, wide(gradient)
    scaled = gradient if weight is None else gradient * weight
    for_x = for_weight = None
    if wanted[0]:
        for_x = ((scaled - normalized * (scaled * normalized).mean(inner, keepdim=True)) * rstd).contiguous()
    if wanted[1] and weight is not None:
        for_weight = (gradient * normalized).sum_to_size(weight.shape)
    return like(for_x, x), like(for_weight, weight)


EQUIVALENTS: dict[str, Kernel] = {"_fused_rms_norm_backward": rms_norm_backward}

ADAPTERS: dict[str, Kernel] = {
    "native_layer_norm": layer_norm,
    "native_layer_norm_backward": layer_norm_backward,
    **dict.fromkeys(["native_batch_norm", "_native_batch_norm_legit", "_native_batch_norm_legit.no_stats",
                     "_batch_norm_with_update"], batch_norm),
    **dict.fromkeys(["native_batch_norm_backward", "batch_norm_backward"], batch_norm_backward),
}
