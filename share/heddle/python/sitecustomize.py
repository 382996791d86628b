"""Python runs this at its start under `heddle exec`.

NVIDIA's nvJitLink turns PTX into machine code for a GPU, which Heddle cannot run. Numba and cuda.core use the driver's
`cuLink*` instead where nvJitLink is not installed, so this hides it from `cuda.pathfinder`, through which they load it.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
import warnings
from collections.abc import Sequence
from types import ModuleType
from typing import Any


def hide_nvjitlink(pathfinder: Any) -> None:
    load = pathfinder.load_nvidia_dynamic_lib

    def load_all_but_nvjitlink(libname: str) -> Any:
        if libname == "nvJitLink":
            raise pathfinder.DynamicLibNotFoundError("`heddle exec` hides nvJitLink, which makes code only for a GPU")
        return load(libname)

    pathfinder.load_nvidia_dynamic_lib = load_all_but_nvjitlink
    warnings.filterwarnings("ignore", message=r"(?s).*nvJitLink.*driver APIs will be used")
    # Heddle takes PTX of any version.
    warnings.filterwarnings("ignore", message="The CUDA driver version is older than the backend version")


class PathfinderWatcher:
    """An import hook that changes `cuda.pathfinder` as it is imported, so that other programs pay nothing."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name != "cuda.pathfinder":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path, target)
        loader: Any = spec and spec.loader
        if loader:
            run = loader.exec_module

            def run_and_change(module: ModuleType) -> None:
                run(module)
                hide_nvjitlink(module)

            loader.exec_module = run_and_change
        return spec


def run_hidden_sitecustomize() -> None:
    """Runs the `sitecustomize` that Python would have found without this one."""
    here = os.path.dirname(os.path.realpath(__file__))
    elsewhere = [folder for folder in sys.path if os.path.realpath(folder) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", elsewhere)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


sys.meta_path.insert(0, PathfinderWatcher())
run_hidden_sitecustomize()
