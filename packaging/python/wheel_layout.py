"""Lays an install out as a wheel. With PREFIX as the Python environment, pip then writes:

    PREFIX/opt/heddle/                   the install, where its nvcc and headers shadow nothing of NVIDIA's
    PREFIX/bin/heddle, heddle-nvcc       scripts, which start sooner than Python would
    site-packages/                       the Python package and the pytest plugin

A wheel cannot hold a link, so each gives way to a file that does the same for those who use it.
"""

import base64
import csv
import functools
import hashlib
import io
import os
import shlex
import shutil
import zipfile
from pathlib import Path

import project

COMMANDS = ["heddle", "heddle-nvcc"]

# Some programs go by the name that they are run under. pipx and others link to the script. ccache and sccache know a
# compiler by its file, so that must change when the program does.
FORWARDER = """#!/bin/bash
# {digest}
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
[[ $self = */* ]] || self=./$self
exec -a "$0" "${{self%/*}}"/{relative} "$@"
"""


@functools.cache
def _digest(file: Path) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).decode().rstrip("=")


def _write_forwarder(script: Path, relative: str, program: Path) -> None:
    script.write_text(FORWARDER.format(digest=_digest(program), relative=shlex.quote(relative)))
    script.chmod(0o755)


def _replace_link(link: Path, copy: Path) -> None:
    target = link.resolve(strict=True)
    relative = os.path.relpath(target, link.parent.resolve())
    if target.is_dir() or link.name == "libheddle.so":
        return  # As in NVIDIA's own wheels, there is no lib64. Nothing links the runtime by name.
    if link.suffix == ".a" or link.parent.name == "link":  # Only a linker reads these.
        copy.write_text(f"INPUT({relative})\n")
    elif ".so" in link.suffixes or not os.access(target, os.X_OK):
        shutil.copy(target, copy)
    else:
        _write_forwarder(copy, relative, target)


def lay_out(tree: Path, wheel: Path) -> None:
    data = wheel / f"{project.STEM}.data"
    home = data / "data/opt/heddle"
    for path in sorted(tree.rglob("*")):
        copy = home / path.relative_to(tree)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink():
            _replace_link(path, copy)
        elif path.is_file():
            os.link(path, copy)

    (data / "scripts").mkdir()
    for command in COMMANDS:
        _write_forwarder(data / "scripts" / command, f"../opt/heddle/bin/{command}", home / "bin" / command)
    for name in project.PYTHON_PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]:
        source = tree / project.PYTHON_PACKAGES / name
        (shutil.copytree if source.is_dir() else shutil.copy)(source, wheel / name)
    info = project.write_dist_info(wheel)
    shutil.copytree(project.ROOT / "packaging/third-party", info / "licenses/third-party")


def pack(folder: Path, wheel: Path) -> None:
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(filter(Path.is_file, folder.rglob("*")), key=lambda path: (".dist-info" in str(path), path)):
            archive.write(path, path.relative_to(folder))
            rows.writerow([path.relative_to(folder), _digest(path), path.stat().st_size])
        name = f"{project.STEM}.dist-info/RECORD"
        rows.writerow([name, "", ""])
        archive.writestr(name, record.getvalue())
