"""Finds Heddle's programs and libraries, and puts them in the place of NVIDIA's.

Every Python under `heddle exec` imports this, so what is slow to import waits until it is needed.
"""

from __future__ import annotations

import functools
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ctypes

PACKAGES = "share/heddle/python"
DRIVER = "lib/heddle/exec/libcuda.so.1"
# What `heddle exec` puts at the front of each path (src/cli/exec.cpp).
SEARCH_PATHS = {"PATH": ["bin"], "LD_LIBRARY_PATH": ["lib/heddle/exec", "lib"], "PYTHONPATH": [PACKAGES]}


def _is_home(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, DRIVER))


@functools.cache
def home() -> str:
    """The install that holds this package, or else that of HEDDLE_HOME, or of the `heddle` on PATH."""
    package = os.path.dirname(os.path.abspath(__file__))
    candidates = [package.removesuffix(f"/{PACKAGES}/heddle"), os.environ.get("HEDDLE_HOME", "")]
    # The wheel puts the install in PREFIX/opt/heddle, and this in PREFIX/lib/pythonX.Y/site-packages or in PREFIX.
    candidates += [os.path.join(package, up, "opt/heddle") for up in ("../../../..", "..")]
    programs = (os.path.join(folder, "heddle") for folder in os.get_exec_path())
    candidates += [os.path.dirname(os.path.dirname(os.path.realpath(program))) for program in programs]
    for folder in candidates:
        if folder and _is_home(folder):
            return os.path.abspath(folder)
    raise ImportError("heddle: the Python package cannot find Heddle itself; put `heddle` on PATH, or set HEDDLE_HOME "
                      "to the folder that holds bin/heddle")


def path(relative: str) -> str:
    return os.path.join(home(), relative)


def load_library(name: str) -> ctypes.CDLL:
    """Heddle's `cublas`, say. It comes before NVIDIA's in the loader's global scope, and answers for any version."""
    import ctypes

    return ctypes.CDLL(path(f"lib/lib{name}.so"), ctypes.RTLD_GLOBAL)


def cache_folder() -> str:
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "heddle")


def _entries(variable: str) -> list[str]:
    value = os.environ.get(variable)
    return value.split(":") if value else []


def is_on_search_paths() -> bool:
    """Whether `heddle exec`, or a parent that imported this package, has set the process up."""
    return os.path.dirname(path(DRIVER)) in _entries("LD_LIBRARY_PATH")


@functools.cache
def has_gpu() -> bool:
    """Whether Heddle would choose a GPU. Another process asks, since one that has used CUDA cannot fork."""
    if os.environ.get("HEDDLE_DEVICE") == "cpu" or is_checked():
        return False
    import subprocess

    settings = {**os.environ, "HEDDLE_DEVICE": "gpu"}
    listing = subprocess.run([path("bin/heddle"), "devices"], env=settings, capture_output=True, check=False)
    return listing.returncode == 0


def is_checked() -> bool:
    return "HEDDLE_CHECK_RESULTS" in os.environ


def take_place_of_driver() -> None:
    """Does what `heddle exec` does, for a process that has started and whose own library path is therefore fixed."""
    import ctypes

    if ":" in home() or ";" in home():
        raise ImportError(f"heddle: a search path cannot hold `{home()}`; move Heddle to a folder with no `:` or `;`")
    for variable, folders in SEARCH_PATHS.items():
        os.environ[variable] = ":".join([*map(path, folders), *_entries(variable)])
    ctypes.CDLL(path(DRIVER))


def give_way_to_driver() -> None:
    """Undoes `heddle exec`, for a framework that brings NVIDIA's runtime and has a GPU to use it on."""
    import ctypes

    while is_on_search_paths():  # Once for each `heddle exec`, so that the user's own entries stay.
        for variable in ("PATH", "LD_LIBRARY_PATH"):  # A child may still import this package.
            entries = _entries(variable)
            for folder in set(map(path, SEARCH_PATHS[variable])) & set(entries):
                entries.remove(folder)
            os.environ[variable] = ":".join(entries)
    if driver := os.environ.get("HEDDLE_GPU_DRIVER"):
        ctypes.CDLL(driver)
