"""Where the modules that are built for a CuPy lie, and what they are."""

import runpy
import sysconfig
from pathlib import Path

# The wheel's modules that have NVIDIA's runtime built in and no stand-in, each with its other sources.
REBUILT = {"cupy_backends.cuda.api.runtime": [], "cupy.random._generator_api": ["cupy/random/cupy_distributions.cu"]}

# The names by which the wheel's other modules link NVIDIA's libraries. Each is also the version of its symbols.
SONAMES = {"cublas": "libcublas.so.13", "cufft": "libcufft.so.12", "curand": "libcurand.so.10",
           "cusolver": "libcusolver.so.12", "cusparse": "libcusparse.so.12", "nccl": "libnccl.so.2",
           "nvrtc": "libnvrtc.so.13"}


def version_of(package: Path) -> str:
    """Found without importing CuPy."""
    return str(runpy.run_path(str(package / "_version.py"))["__version__"])


def is_for_cuda_13(package: Path) -> bool:
    return any(package.parent.glob("cupy_cuda13x-*.dist-info"))


def folder_for(package: Path) -> Path:
    """Beside the wheel's files, which stay as they are for a machine with a GPU."""
    return package.with_name("heddle_cupy") / f"{version_of(package)}-{sysconfig.get_config_var('SOABI')}"
