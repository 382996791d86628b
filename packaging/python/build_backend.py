"""What pip calls to build Heddle from a checkout, a git URL or a source package (PEP 517)."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import project


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    return project.write_dist_info(Path(metadata_directory)).name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    if sys.platform != "linux":
        sys.exit("error: Heddle runs only on Linux; use WSL 2, or the image of packaging/Dockerfile")
    command = ["sh", str(project.ROOT / "scripts/package"), wheel_directory, "wheel"]
    if status := subprocess.call(command, env={**os.environ, "PYTHON": sys.executable}, stdin=subprocess.DEVNULL):
        sys.exit(status)
    return f"{project.STEM}-{project.WHEEL_TAG}.whl"


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """Holds the files that git tracks."""
    name = f"{project.STEM}.tar.gz"
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=project.ROOT, text=True).split("\0")[:-1]
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
        for path in tracked:
            archive.add(project.ROOT / path, f"{project.STEM}/{path}")
        metadata = project.core_metadata().encode()
        entry = tarfile.TarInfo(f"{project.STEM}/PKG-INFO")
        entry.size = len(metadata)
        archive.addfile(entry, io.BytesIO(metadata))
    return name
