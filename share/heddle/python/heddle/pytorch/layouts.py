"""Results whose strides on a GPU are not a CPU's. `view` can tell, and so can the assertions of `torch.compile`."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

Kernel = Callable[..., Any]
aten = torch.ops.aten


def _as_on_gpu(operator: Any, kernel: Kernel, x: Tensor, *args: Any, **kwargs: Any) -> Any:
    """On the "meta" device PyTorch works out a GPU's layouts, for the sake of its compiler."""

    def lay_out(result: Tensor, model: Tensor) -> Tensor:
        if result.stride() == model.stride() or result.shape != model.shape:
            return result
        return result.new_empty_strided(model.shape, model.stride()).copy_(result)

    results = kernel(x, *args, **kwargs)
    models = operator(torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device="meta"), *args, **kwargs)
    return lay_out(results, models) if isinstance(results, Tensor) else tuple(map(lay_out, results, models))


def _fft(operator: Any, kernel: Kernel, x: Tensor, dims: list[int], *args: Any) -> Any:
    sizes = [x.size(dim) for dim in dims]
    if operator is aten._fft_c2r:
        sizes[-1] = args[1]
    if x.dtype in (torch.half, torch.complex32) and any(size & (size - 1) for size in sizes):
        raise RuntimeError("cuFFT only supports dimensions whose sizes are powers of two when computing in half "
                           f"precision, but got a signal size of{sizes}")
    return kernel(x, dims, *args) if operator is aten._fft_c2c else _as_on_gpu(operator, kernel, x, dims, *args)


def _svd(kernel: Kernel, *args: Any, driver: str | None = None, **out: Tensor) -> Any:
    """cuSOLVER gives V by columns, and LAPACK its transpose."""
    if driver not in (None, "gesvd", "gesvdj", "gesvda"):
        raise RuntimeError(f"torch.linalg.svd: unknown svd driver {driver}")
    left, values, right = kernel(*args, **out)
    return left, values, right if out else right.contiguous()


def _by_columns(kernel: Kernel, *args: Any, **kwargs: Any) -> Any:
    return kernel(*args, **kwargs).T.contiguous().T


def _by_rows(kernel: Kernel, *args: Any) -> Any:
    results = kernel(*args)
    return results.contiguous() if isinstance(results, Tensor) else tuple(x.contiguous() for x in results)


ADAPTERS: dict[str, Kernel] = {
    **{name: functools.partial(_fft, getattr(aten, name)) for name in ("_fft_r2c", "_fft_c2r", "_fft_c2c")},
    **dict.fromkeys(["_linalg_svd", "_linalg_svd.U"], _svd),
    "nonzero_static": _by_columns,
    **dict.fromkeys(["max_unpool2d", "_unique", "_unique2", "unique_dim"], _by_rows),
}
