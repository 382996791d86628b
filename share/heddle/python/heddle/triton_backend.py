"""Triton compiles with its own NVIDIA back end, down to PTX. Heddle's `ptxas` and driver take it from there."""

import math
import os
from collections.abc import Callable
from typing import Any

from . import installation
from .import_hooks import after_import
from .messages import check_version


def tunes() -> bool:
    return os.environ.get("HEDDLE_AUTOTUNE", "0") not in ("", "0")


def _take_first_configuration(autotuner: Any) -> None:
    """Times on a CPU say nothing about a GPU, and each candidate costs a compilation."""
    bench, prune = autotuner.Autotuner._bench, autotuner.Autotuner.prune_configs

    def begin_search(self: Any, kwargs: Any) -> Any:
        self._heddle_has_chosen = False
        return prune(self, kwargs)

    def run_once(launch: Callable[[], None], quantiles: Any) -> list[float]:
        launch()
        return [0.0 for _ in quantiles]

    def try_configuration(self: Any, *args: Any, **kwargs: Any) -> Any:
        if getattr(self, "_heddle_has_chosen", False):
            return [math.inf] * 3
        self.do_bench = run_once
        times = bench(self, *args, **kwargs)
        self._heddle_has_chosen = times[0] < math.inf  # One that needs too much shared memory is passed over.
        return times

    autotuner.Autotuner.prune_configs, autotuner.Autotuner._bench = begin_search, try_configuration


def _spare_the_cache(driver: Any) -> None:
    """`do_bench` clears 256 MB before each run, to empty a GPU's cache. Here that takes longer than most kernels."""

    def small_buffer(self: Any) -> Any:
        import torch

        return torch.empty(1, dtype=torch.int, device="cuda")

    driver.CudaDriver.get_empty_cache_for_benchmark = small_buffer


def choose_tools() -> None:
    """Triton's cache is keyed by `ptxas --version`, so what is built here never reaches a GPU."""
    os.environ["TRITON_PTXAS_PATH"] = os.environ["TRITON_PTXAS_BLACKWELL_PATH"] = installation.path("bin/ptxas")
    os.environ["TRITON_LIBCUDA_PATH"] = os.path.dirname(installation.path(installation.DRIVER))


def adapt(triton: Any, run: Callable[[], None]) -> None:
    choose_tools()
    run()
    check_version("Triton", triton.__version__)
    after_import("triton.backends.nvidia.driver", _spare_the_cache)
    if not tunes():
        after_import("triton.runtime.autotuner", _take_first_configuration)
