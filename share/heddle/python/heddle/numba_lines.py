"""Has Numba keep its kernels' lines, for the checker and the profiler."""

import functools
from typing import Any


def give_lines_to_numba(dispatcher: Any) -> None:
    """Every kernel and device function has a dispatcher, however `cuda.jit` was called."""
    start = dispatcher.CUDADispatcher.__init__

    @functools.wraps(start)
    def start_with_lines(self: Any, *arguments: Any, **keywords: Any) -> None:
        start(self, *arguments, **keywords)
        if not self.targetoptions.get("debug"):
            self.targetoptions["lineinfo"] = True

    dispatcher.CUDADispatcher.__init__ = start_with_lines
    # What is in the cache has no lines, and what is built here should not reach it.
    dispatcher.CUDADispatcher.enable_caching = lambda self: None
