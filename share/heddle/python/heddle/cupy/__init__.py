"""Makes CuPy's stock CUDA 13 wheel use Heddle's devices. Its kernels are compiled by Heddle's NVRTC, as they are used.

Four of its modules have NVIDIA's runtime built in. Two are built anew (__main__.py), Thrust's has a stand-in
(sorting.py), and CuPy has kernels of its own for all that CUB's does.
"""

import ctypes
import importlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .. import installation
from ..import_hooks import after_import, import_from
from ..messages import check_version
from . import modules


def _load(name: str, folder: Path) -> Any:
    """Heddle's library, and one with the name that the wheel links: NVIDIA's if pip has it, as PyTorch will want it."""
    library = installation.load_library(name)
    if soname := modules.SONAMES.get(name):
        nvidias = (found for entry in sys.path for found in Path(entry).glob(f"nvidia/*/lib/{soname}"))
        ctypes.CDLL(str(next(nvidias, folder / soname)))
    return library


def _redirect_libraries(pathfinder: Any, names: set[str], folder: Path) -> None:
    find = pathfinder.load_nvidia_dynamic_lib

    def find_heddles(libname: str) -> Any:
        if libname not in names:
            return find(libname)
        library = _load(libname, folder)
        return pathfinder.LoadedDL(library._name, False, library._handle, "Heddle")

    pathfinder.load_nvidia_dynamic_lib = find_heddles


def _choose_compiler(cupy: Any, pathfinder: Any, folder: Path) -> None:
    """CuPy remembers the first NVRTC and headers that it finds. Other packages in the process may keep NVIDIA's."""
    others = pathfinder.load_nvidia_dynamic_lib, pathfinder.find_nvidia_header_directory
    _redirect_libraries(pathfinder, {"nvrtc"}, folder)
    pathfinder.find_nvidia_header_directory = lambda libname: installation.path("include")
    try:
        cupy.cuda.nvrtc.getVersion()
        cupy._core.core.assemble_cupy_compiler_options(())
    finally:
        pathfinder.load_nvidia_dynamic_lib, pathfinder.find_nvidia_header_directory = others
    cupy._environment._cuda_path, cupy._environment._nvcc_path = installation.home(), installation.path("bin/nvcc")
    # CuPy's cache then keeps these kernels apart from a GPU's, and from those of another build of Heddle.
    front_end = installation.path("libexec/heddle/heddle-frontend")
    key = f"{cupy.cuda.compiler._get_cupy_cache_key()} {front_end} {os.stat(front_end).st_mtime_ns}"
    cupy.cuda.compiler._get_cupy_cache_key = lambda: key


def _use_standard_library(compiler: Any) -> None:
    """Heddle's NVRTC has one, as nvcc does. CuPy's headers would define parts of it again."""
    compile_program = compiler._NVRTCProgram.compile
    first = (f"-I{Path(__file__).with_name('include')}", "--expt-relaxed-constexpr")
    compiler._NVRTCProgram.compile = lambda self, options=(), *rest: compile_program(self, (*first, *options), *rest)


def _decline_all(cub: Any) -> None:
    """None means that the case is not one for CUB."""
    cub.cub_reduction = cub.cub_scan = cub.cub_histogram = lambda *args, **kwargs: None


def _modules_for(package: Path) -> Path:
    if not modules.is_for_cuda_13(package):
        raise ImportError("heddle: this CuPy is not the wheel for CUDA 13; uninstall it, and run "
                          f"`heddle exec -- {sys.executable} -m heddle.cupy`")
    check_version("CuPy", modules.version_of(package))
    folder = modules.folder_for(package)
    if not folder.is_dir():
        raise ImportError("heddle: CuPy has NVIDIA's runtime built in, so two of its modules must be built anew; run "
                          f"`heddle exec -- {sys.executable} -m heddle.cupy` once")
    return folder


def adapt(cupy: Any, run: Callable[[], None]) -> None:
    folder = _modules_for(Path(cupy.__file__).parent)
    installation.load_library("cudart")
    for name in modules.REBUILT:
        import_from(name, str(folder / f"{name}.so"))
    import_from("cupy.cuda.thrust", str(Path(__file__).with_name("sorting.py")))
    after_import("cupy.cuda.cub", _decline_all)
    pathfinder = importlib.import_module("cuda.pathfinder")
    _redirect_libraries(pathfinder, {"cudart", *modules.SONAMES} - {"nvrtc"}, folder)
    # Each reduction would otherwise compile CUB's headers, for a kernel that is no faster on a CPU.
    os.environ.setdefault("CUPY_ACCELERATORS", "")
    run()
    _choose_compiler(cupy, pathfinder, folder)
    _use_standard_library(cupy.cuda.compiler)
    if installation.is_checked():  # The pool rounds sizes up and reuses blocks, where a fault would go unseen.
        cupy.cuda.set_allocator(None)
