"""Builds native/ against the installed PyTorch, whose C++ interface changes with each release, and calls it."""

import contextlib
import ctypes
import fcntl
import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

from .. import installation
from .rules import Rule

SOURCES = Path(__file__).with_name("native")
PYTORCH = Path(torch.__file__).parent


def _compile(output: Path) -> None:
    if os.environ.get("HEDDLE_QUIET", "0") in ("", "0"):
        print(f"heddle: compiling the bridge to PyTorch {torch.__version__}, which is done once", file=sys.stderr)
    # As one unit, since nearly all the time goes to PyTorch's headers.
    unit = "".join(f"#include <{source.name}>\n" for source in sorted(SOURCES.glob("*.cpp")))
    command = [*shlex.split(os.environ.get("CXX") or "c++"), "-std=c++20", "-O1", "-DNDEBUG", "-fPIC", "-shared",
               "-fopenmp", "-fvisibility=hidden", f"-I{SOURCES}", "-isystem", str(PYTORCH / "include"), "-isystem",
               installation.path("include"), "-xc++", "-", "-o", str(output), f"-L{PYTORCH / 'lib'}", "-lc10",
               "-lc10_cuda", "-ltorch_cpu", "-ltorch_cuda"]
    try:
        done = subprocess.run(command, input=unit, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        raise RuntimeError(f"heddle: cannot run `{command[0]}`: {error.strerror}; install g++, or set CXX") from None
    if done.returncode:
        raise RuntimeError(f"heddle: `{command[0]}` cannot compile the bridge to PyTorch {torch.__version__}; it needs "
                           f"C++20, and a release of PyTorch that Heddle is tested with\n{done.stderr[-4000:]}")


def _load() -> ctypes.CDLL:
    digest = hashlib.sha256(f"{torch.__version__} {torch.version.git_version} {os.uname().machine}".encode())
    for source in [*sorted(SOURCES.iterdir()), Path(installation.path("include/heddle/host_work.h"))]:
        digest.update(source.read_bytes())
    library = Path(installation.cache_folder(), "pytorch", f"bridge-{digest.hexdigest()[:32]}.so")
    with contextlib.suppress(OSError):
        return ctypes.CDLL(str(library))
    with contextlib.suppress(OSError):
        library.parent.mkdir(parents=True, exist_ok=True)
        # A suite's processes start together, and only one should compile.
        with open(library.with_name("lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with contextlib.suppress(OSError):
                return ctypes.CDLL(str(library))
            _compile(library.with_suffix(".new"))
            return ctypes.CDLL(str(library.with_suffix(".new").replace(library)))
    with tempfile.TemporaryDirectory() as folder:  # The cache is read-only.
        _compile(Path(folder, library.name))
        return ctypes.CDLL(str(Path(folder, library.name)))


class Bridge:
    """An operator's name is as in `add.Tensor`, and a key is one of the dispatcher's."""

    def __init__(self) -> None:
        self._library = _load()
        self._call("heddle_start", ctypes.c_bool(installation.is_checked()))

    def run_on_host(self, name: str, key: str, rule: Rule) -> None:
        self._call("heddle_run_on_host", *self._split(name), key.encode(), ctypes.byref(rule))

    def run_float32_on_host(self, name: str, rule: Rule) -> None:
        self._call("heddle_run_float32_on_host", *self._split(name), ctypes.byref(rule))

    def run_generic(self, name: str) -> None:
        self._call("heddle_run_generic", *self._split(name))

    def refuse(self, name: str, key: str) -> None:
        self._call("heddle_refuse", *self._split(name), key.encode())

    @staticmethod
    def _split(name: str) -> tuple[bytes, bytes]:
        base, _, overload = name.partition(".")
        return f"aten::{base}".encode(), overload.encode()

    def _call(self, name: str, *arguments: object) -> None:
        function = getattr(self._library, name)
        function.restype = ctypes.c_char_p
        if failure := function(*arguments):
            raise RuntimeError(f"heddle: {failure.decode(errors='replace')}")
