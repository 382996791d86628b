"""Builds the two modules of CuPy that Heddle needs anew, from CuPy's source package. It takes under a minute.

CuPy's wheel is installed first, if it is missing. Its files are not changed.
"""

import argparse
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from .. import installation
from ..messages import TESTED
from . import modules

# As CuPy's own build has them, since these modules share types with the wheel's.
CYTHON = "Cython>=3.2,<3.3"
CYTHON_FLAGS = ["-3", "--cplus",
                "-Xembedsignature=True,c_api_binop_methods=True,binding=False,warn.deprecated.IF=False",
                "-ECUPY_USE_CUDA_PYTHON=False,CUPY_CUFFT_STATIC=False,CUPY_CUDA_VERSION=13000,CUPY_HIP_VERSION=0"]


def _run(what: str, *command: object, cwd: Path | None = None, **settings: str) -> None:
    print(f"heddle: {what}", flush=True)
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=cwd, env={**os.environ, **settings}, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace", check=False)
    if done.returncode:
        sys.exit(f"{done.stdout[-6000:]}\nheddle: failed while {what}: {shlex.join(words)}")


def _pip(what: str, *arguments: object, **settings: str) -> None:
    _run(what, sys.executable, "-m", "pip", *arguments, cwd=None, **settings)


def _installed_package() -> Path:
    wheel = f"cupy-cuda13x=={TESTED['CuPy'][-1]}.*"
    if not importlib.util.find_spec("cupy"):
        _pip("installing CuPy's wheel", "install", wheel)
        importlib.invalidate_caches()
    spec = importlib.util.find_spec("cupy")
    if not spec or not spec.origin or not modules.is_for_cuda_13(Path(spec.origin).parent):
        sys.exit(f"heddle: this CuPy is not the wheel for CUDA 13; uninstall it, and `pip install '{wheel}'`")
    return Path(spec.origin).parent


def _fetch_source(version: str, work: Path, tools: Path) -> Path:
    # pip runs a source package's setup.py to read its name, and with the stub that looks for no toolkit.
    _pip("fetching CuPy's source package", "download", "--no-deps", "--no-binary=cupy", "--no-build-isolation",
         "--dest", work, f"cupy=={version}", CUPY_INSTALL_USE_STUB="1", PYTHONPATH=str(tools))
    return next(work.glob("cupy-*.tar.gz"))


def _build_module(name: str, source: Path, tools: Path, output: Path) -> None:
    stem = name.replace(".", "/")
    _run(f"translating {name}", sys.executable, "-m", "cython", *CYTHON_FLAGS, f"{stem}.pyx", cwd=source,
         PYTHONPATH=str(tools))
    numpy = Path(importlib.import_module("numpy").get_include())
    folders = [sysconfig.get_path("include"), numpy, "cupy/_core/include", "cupy_backends"]
    # The wrappers only pass arguments on, and optimising them would take most of the time.
    _run(f"compiling {name}", installation.path("bin/heddle-nvcc"), "-shared", "-std=c++17", "-w", "-arch=sm_80",
         "-cudart=shared", "-Xcompiler=-fPIC", *(f"-I{folder}" for folder in folders), f"{stem}.cpp",
         *modules.REBUILT[name], "-o", output / f"{name}.so", cwd=source)


def _build_placeholders(output: Path) -> None:
    """Empty libraries that satisfy the loader. Heddle's, which are loaded first, have the functions."""
    for soname in modules.SONAMES.values():
        (script := output / "versions").write_text(f"{soname} {{}};\n")
        subprocess.run([*shlex.split(os.environ.get("CXX") or "c++"), "-shared", "-nostdlib", "-xc", os.devnull, "-o",
                        output / soname, f"-Wl,-soname={soname}", "-Xlinker", f"--version-script={script}"], check=True)
        script.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m heddle.cupy", description=__doc__)
    parser.add_argument("--source", type=Path, metavar="cupy-VERSION.tar.gz", help="use this, and do not download it")
    archive = parser.parse_args().source
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        sys.exit("heddle: Python's headers are missing; install them, as with `apt-get install python3-dev`")
    package = _installed_package()
    version, folder = modules.version_of(package), modules.folder_for(package)
    folder.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        work = Path(scratch)
        tools, source, output = work / "tools", work / f"cupy-{version}", work / "output"
        _pip("fetching Cython", "install", "--no-compile", "--target", tools, CYTHON, "setuptools>=77")
        _run("unpacking the source", "tar", "-C", work, "-xf", archive or _fetch_source(version, work, tools))
        if not source.is_dir():
            sys.exit(f"heddle: {archive} is not the source of CuPy {version}, which is the one installed")
        output.mkdir()
        for name in modules.REBUILT:
            _build_module(name, source, tools, output)
        _build_placeholders(output)
        shutil.rmtree(folder, ignore_errors=True)
        output.rename(folder)
    print(f"heddle: CuPy {version} is ready; the modules are in {folder}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"heddle: cannot build CuPy's modules: {error}")
