"""Makes the one tree that every package holds."""

import os
import subprocess
from pathlib import Path

import project


def _is_binary(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with open(path, "rb") as file:
        return file.read(4) in (b"\x7fELF", b"!<ar")


def _forget_build_machine(binary: Path, build: Path) -> None:
    """A program looks for the runtime where its parts were built, and pip builds in /tmp, where anyone could put one
    later. So those paths become ones that cannot exist, of the same length."""
    content = original = binary.read_bytes()
    for place in (build, os.environ.get("LLVM_PREFIX"), project.ROOT / "include/heddle/home.h"):
        if place and (known := os.fsencode(place)) in content:
            content = content.replace(known, b"/dev/null/".ljust(len(known), b"x")[: len(known)])
    if content != original:
        binary.write_bytes(content)


def stage(build: Path, tree: Path) -> None:
    subprocess.run(["cmake", "--install", build, "--prefix", f"/{tree.name}"], check=True, stdout=subprocess.DEVNULL,
                   env={**os.environ, "DESTDIR": str(tree.parent)})
    for binary in filter(_is_binary, tree.rglob("*")):
        # The runtime's names serve in a debugger and a profile, and static libraries need theirs.
        keeps_names = binary.suffix == ".a" or binary.name.startswith("libheddle")
        subprocess.run(["llvm-strip", "--strip-debug" if keeps_names else "--strip-unneeded", binary], check=True)
        _forget_build_machine(binary, build)
