"""Has each framework build its kernels so that `heddle check` can name the user's line, and see each array's bounds."""

from __future__ import annotations

import os

from .import_hooks import after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _give_numba_lines(dispatcher: Any) -> None:
    start = dispatcher.CUDADispatcher.__init__

    def start_with_lines(self: Any, *args: Any, **kwargs: Any) -> None:
        start(self, *args, **kwargs)
        if not self.targetoptions.get("debug"):
            self.targetoptions["lineinfo"] = True

    dispatcher.CUDADispatcher.__init__ = start_with_lines
    # What is in the cache has no lines, and what is built here should not reach it.
    dispatcher.CUDADispatcher.enable_caching = lambda self: None


def _check_extensions(cpp_extension: Any) -> None:
    """They get a folder of their own, so that going between checked and plain runs rebuilds nothing."""
    cpp_extension.COMMON_NVCC_FLAGS.append("--check")
    folder_of = cpp_extension._get_build_directory

    def checked_folder(name: str, verbose: bool) -> Any:
        return folder_of(f"{name}-checked", verbose)

    cpp_extension._get_build_directory = checked_folder


def _turn_off_pool(cuda: Any) -> None:
    """In a pool, an overrun lands in the next array."""
    set_allocator = cuda.set_allocator
    set_allocator(None)
    cuda.set_allocator = lambda allocator=None: None  # CuPy sets its pool as its import ends.


def watch() -> None:
    os.environ.pop("TRITON_DISABLE_LINE_INFO", None)
    after_import("numba.cuda.dispatcher", _give_numba_lines)
    after_import("torch.utils.cpp_extension", _check_extensions)
    after_import("cupy.cuda", _turn_off_pool)
