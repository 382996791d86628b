"""Stands for `cupy.cuda.thrust`, which holds each of Thrust's sorts for each type, as machine code for GPUs.

These sort on the host with NumPy, whose order CuPy follows, in the order of the current stream.
"""

from collections.abc import Sequence
from typing import Any

import numpy
from cupy.cuda import common, cub, stream
from cupy_backends.cuda.api import runtime

available = True
get_build_version = cub.get_build_version  # Both are CCCL's.


def _copy(to: int, source: int, size: int) -> None:
    current = stream.get_current_stream()
    if current.is_capturing():
        raise NotImplementedError("heddle: CuPy's sorts run on the host, so they cannot be captured in a graph")
    runtime.memcpyAsync(to, source, size, runtime.memcpyDefault, current.ptr)
    current.synchronize()


def _read(dtype: Any, address: int, shape: Sequence[int], refusal: type[Exception] = NotImplementedError) -> Any:
    try:
        common._get_dtype_id(dtype)
    except ValueError:
        raise refusal(f"Sorting arrays with dtype '{dtype}' is not supported") from None
    values = numpy.empty(shape, dtype)
    _copy(values.ctypes.data, address, values.nbytes)
    return values


def _write(address: int, values: Any) -> None:
    _copy(address, values.ctypes.data, values.nbytes)


def sort(dtype: Any, data: int, scratch: int, shape: Sequence[int]) -> None:
    _write(data, numpy.sort(_read(dtype, data, shape), kind="stable"))


def argsort(dtype: Any, indices: int, data: int, scratch: int, shape: Sequence[int]) -> None:
    _write(indices, numpy.argsort(_read(dtype, data, shape), kind="stable"))


def lexsort(dtype: Any, indices: int, keys: int, key_count: int, length: int) -> None:
    _write(indices, numpy.lexsort(_read(dtype, keys, (key_count, length), TypeError)))
