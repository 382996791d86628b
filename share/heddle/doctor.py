"""The Python part of `heddle doctor`. Prints a verdict, a topic, a fact and advice on each line, with tabs between.

It imports no framework: that takes seconds, and may be the very thing that is broken.
"""

import importlib.metadata
import os
import platform
import runpy
import sys
import sysconfig

PACKAGE = os.path.join(os.path.dirname(__file__), "python/heddle")
# A framework, and the names that it is installed under.
FRAMEWORKS = {"PyTorch": ["torch"], "Triton": ["triton"], "Numba": ["numba-cuda"], "CuPy": ["cupy-cuda13x", "cupy"],
              "PyCUDA": ["pycuda"]}


def say(topic: str, fact: str, advice: str = "") -> None:
    print("note" if advice else "ok", topic, fact, advice, sep="\t")


def installed(names: "list[str]") -> "importlib.metadata.Distribution | None":
    return next((found for name in names for found in importlib.metadata.distributions(name=name)), None)


def examine(framework: str, found: importlib.metadata.Distribution, tested: "tuple[str, ...]") -> None:
    pin = f"'{found.metadata['Name']}=={tested[-1]}.*'" if tested else ""
    if framework == "PyTorch":
        cuda = runpy.run_path(str(found.locate_file("torch/version.py")))["cuda"] or ""
        if not cuda.startswith("13."):
            return say(framework, f"{found.version}, built " + (f"for CUDA {cuda}" if cuda else "without CUDA"),
                       f"Heddle runs the CUDA 13 wheel, which needs no GPU: pip install --force-reinstall {pin}")
    if tested and ".".join(found.version.split(".")[:2]) not in tested:
        return say(framework, f"{found.version}, which Heddle is not tested with", f"if it fails: pip install {pin}")
    if framework == "Triton" and not os.path.exists(os.path.join(sysconfig.get_path("include"), "Python.h")):
        return say(framework, f"{found.version}, but there is no Python.h", "install python3-dev, or python3-devel")
    if framework == "CuPy" and not os.path.exists(str(found.locate_file("heddle_cupy"))):
        return say(framework, f"{found.version}, not yet set up for a CPU", "run: heddle exec -- python -m heddle.cupy")
    return say(framework, found.version)


def main() -> None:
    python = f"{platform.python_version()}, {sys.executable}"
    if sys.version_info[:2] < (3, 10):  # noqa: UP036 - this runs under whichever Python is there.
        return say("Python", python, "the frameworks need Python 3.10 or later")
    say("Python", python)
    tested = runpy.run_path(os.path.join(PACKAGE, "messages.py"))["TESTED"]
    absent = []
    for framework, names in FRAMEWORKS.items():
        if found := installed(names):
            examine(framework, found, tested.get(framework, ()))
        else:
            absent.append(framework)
    if absent:
        say("not installed", ", ".join(absent),
            "for any that you want: pip install " + " ".join(FRAMEWORKS[framework][0] for framework in absent))


if __name__ == "__main__":
    main()
