"""What is done about each framework as it is imported."""

from __future__ import annotations

import importlib
import sys
import warnings
from collections.abc import Callable

from . import installation
from .import_hooks import after_import, around_import, stay_ahead_of_pytest
from .messages import warn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .import_hooks import Hook

# A framework's module, and that of this package whose `adapt` runs it.
ADAPTED = {"torch": ".pytorch", "triton": ".triton_backend", "cupy": ".cupy"}

_JAX = "JAX's CUDA plugin makes machine code for a GPU, which Heddle cannot run; set JAX_PLATFORMS=cpu"
UNSUPPORTED = {
    "jax_plugins.xla_cuda12": _JAX,
    "jax_plugins.xla_cuda13": _JAX,
    "warp": "Warp has NVIDIA's runtime built in, so its CUDA devices do not work under Heddle; use `device=\"cpu\"`",
}


def _without_gpu(hook: Hook) -> Hook:
    """With a GPU, these frameworks are left as they would be without Heddle."""

    def choose(module: Any, run: Callable[[], None]) -> None:
        if installation.has_gpu():
            installation.give_way_to_driver()
            run()
        else:
            hook(module, run)

    return choose


def _adapt(module: Any, run: Callable[[], None]) -> None:
    importlib.import_module(ADAPTED[module.__name__], __package__).adapt(module, run)


def _explain(module: Any, run: Callable[[], None]) -> None:
    warn(UNSUPPORTED[module.__name__])
    run()


def _hide_nvjitlink(pathfinder: Any) -> None:
    """nvJitLink makes machine code for a GPU. Without it, Numba and cuda.core use the driver's `cuLink*`."""
    load = pathfinder.load_nvidia_dynamic_lib

    def load_all_but_nvjitlink(libname: str) -> Any:
        if libname == "nvJitLink":
            raise pathfinder.DynamicLibNotFoundError("Heddle hides nvJitLink, which makes code only for a GPU")
        return load(libname)

    if not installation.is_on_search_paths():  # Heddle has given way.
        return
    pathfinder.load_nvidia_dynamic_lib = load_all_but_nvjitlink
    warnings.filterwarnings("ignore", message=r"(?s).*nvJitLink.*driver APIs will be used")
    # Heddle takes PTX of any version.
    warnings.filterwarnings("ignore", message="The CUDA driver version is older than the backend version")


def require_none_imported() -> None:
    for name in [*ADAPTED, "numba.cuda"]:
        if name in sys.modules:
            raise ImportError(f"heddle: `{name}` was imported first, and has chosen NVIDIA's libraries; put `import "
                              "heddle` above it and start Python again, or use `heddle exec -- python ...`")


def watch() -> None:
    for name in ADAPTED:
        around_import(name, _without_gpu(_adapt))
    for name in UNSUPPORTED:
        around_import(name, _without_gpu(_explain))
    after_import("cuda.pathfinder", _hide_nvjitlink)
    after_import("_pytest.assertion", stay_ahead_of_pytest)
