"""What a Python process does under `heddle profile`, so that its kernels and launches have their Python lines."""

from __future__ import annotations

import faulthandler
import os
import signal
import tempfile
from typing import Any

from .import_hooks import after_import
from .numba_lines import give_lines_to_numba

STACK_SIGNAL = signal.SIGRTMAX - 2


def _offer_stack() -> None:
    """For src/profile/record/python_caller.cpp, which raises the signal at each launch."""
    dump = tempfile.TemporaryFile()  # noqa: SIM115 (faulthandler keeps it open)
    faulthandler.register(STACK_SIGNAL, file=dump, all_threads=False)
    file = dump.fileno()
    os.environ["HEDDLE_PROFILE_PYTHON_STACK"] = f"{os.getpid()} {STACK_SIGNAL} {file} {os.fstat(file).st_ino}"


def _give_lines_to_extensions(cpp_extension: Any) -> None:
    """A flag, unlike a variable in the environment, makes PyTorch build a cached extension again."""
    cpp_extension.COMMON_NVCC_FLAGS.append("--profile-kernels")


def start() -> None:
    _offer_stack()
    os.register_at_fork(after_in_child=_offer_stack)
    after_import("numba.cuda.dispatcher", give_lines_to_numba)
    after_import("torch.utils.cpp_extension", _give_lines_to_extensions)
