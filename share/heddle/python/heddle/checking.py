"""Has each framework build its kernels so that `heddle check` can name the user's line."""

from __future__ import annotations

import os

from .import_hooks import after_import
from .numba_lines import give_lines_to_numba

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _check_extensions(cpp_extension: Any) -> None:
    """They get a folder of their own, so that going between checked and plain runs rebuilds nothing."""
    cpp_extension.COMMON_NVCC_FLAGS.append("--check")
    folder_of = cpp_extension._get_build_directory

    def checked_folder(name: str, verbose: bool) -> Any:
        return folder_of(f"{name}-checked", verbose)

    cpp_extension._get_build_directory = checked_folder


def watch() -> None:
    os.environ.pop("TRITON_DISABLE_LINE_INFO", None)
    os.environ["CUPY_CACHE_IN_MEMORY"] = "1"  # What is on disk has no lines.
    after_import("numba.cuda.dispatcher", give_lines_to_numba)
    after_import("torch.utils.cpp_extension", _check_extensions)
