"""Python runs this at its start under `heddle exec`, and in the children of a process that has imported `heddle`."""

import importlib.machinery
import importlib.util
import os
import sys


def run_hidden_sitecustomize() -> None:
    """Runs the `sitecustomize` that Python would have found without this one."""
    here = os.path.dirname(os.path.realpath(__file__))
    elsewhere = [folder for folder in sys.path if os.path.realpath(folder) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", elsewhere)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


importlib.import_module("heddle")
run_hidden_sitecustomize()
