"""Precompiles PyTorch's headers for extensions, whose build is otherwise little but parsing them.

Heddle's `nvcc` does that for CUDA files, when it is told which headers are worth it. For the C++ file with the
bindings, g++ takes a `.gch` that it finds ahead of a header, provided that its flags and macros agree.
"""

import hashlib
import inspect
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

from .. import installation

HEADERS = ["torch/extension.h", "torch/torch.h", "torch/all.h", "torch/types.h", "ATen/ATen.h", "torch/", "ATen/"]
MOST_KEPT = 2  # Each is 800 MB.
# g++ can use one only for a file's first `#include`.
_BEGINS_WITH_EXTENSION_H = re.compile(rb"(?s)(?:\s|//[^\n]*\n|/\*(?:(?!\*/).)*\*/)*#include <torch/extension\.h>")


def _gnu_version(compiler: list[str]) -> str | None:
    said = subprocess.run([*compiler, "--version"], capture_output=True, check=False).stdout.decode(errors="replace")
    return said if "Free Software Foundation" in said else None


def _make_folder(key: str) -> Path:
    folder = Path(installation.cache_folder(), "pytorch", "headers", hashlib.sha256(key.encode()).hexdigest()[:32])
    (folder / "torch").mkdir(parents=True, exist_ok=True)
    if not (header := folder / "torch/extension.h").exists():
        header.write_text("#include_next <torch/extension.h>\n")
    folder.touch()
    for old in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    return folder


def _add_step(build_file: Path, command: list[str], folder: Path) -> None:
    """As a step of this build, it runs beside the CUDA files. If it fails, the header is read as text."""
    product, partial = folder / "torch/extension.h.gch", folder / f"{os.getpid()}.partial"
    step = (f"{' '.join(command)} -xc++-header {shlex.quote(str(folder / 'torch/extension.h'))} -w -o "
            f"{shlex.quote(str(partial))} && {shlex.join(['mv', str(partial), str(product)])}; true")
    rules = re.sub(r"(?m)^build .*: compile .*$", r"\g<0> || precompiled_header", build_file.read_text())
    build_file.write_text(f"{rules}\nrule precompile\n  command = {step}\nbuild precompiled_header: precompile\n")


def precompile_headers(cpp_extension: Any) -> None:
    import torch

    os.environ.setdefault("HEDDLE_PRECOMPILE", ":".join(HEADERS))
    write = cpp_extension._write_ninja_file

    def write_with_header(*args: Any, **kwargs: Any) -> None:
        given = inspect.signature(write).bind(*args, **kwargs).arguments
        compiler = cpp_extension.get_cxx_compiler()
        sources = [Path(source) for source in given["sources"] if not cpp_extension._is_cuda_file(source)]
        flags = [x for x in [*given["cflags"], *(given["post_cflags"] or [])] if "TORCH_EXTENSION_NAME" not in x]
        try:
            is_wanted = (HEADERS[0] in os.environ.get("HEDDLE_PRECOMPILE", "").split(":")
                         and any(_BEGINS_WITH_EXTENSION_H.match(source.read_bytes()) for source in sources))
            version = is_wanted and _gnu_version(shlex.split(compiler))
            folder = version and _make_folder(repr([version, torch.__version__, torch.version.git_version, flags]))
        except OSError:  # The cache is read-only, or the build will say what is missing.
            folder = None
        if not folder or "$" in str(folder):
            return write(**given)  # type: ignore[no-any-return]
        write(**{**given, "cflags": [shlex.quote(f"-I{folder}"), *given["cflags"]]})
        if not (folder / "torch/extension.h.gch").exists():
            _add_step(Path(given["path"]), [compiler, *flags], folder)

    cpp_extension._write_ninja_file = write_with_header
