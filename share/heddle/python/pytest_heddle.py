"""`pytest --heddle`. Every run of pytest imports this, so it is outside the package, whose import turns Heddle on."""

import importlib
from typing import Any

import pytest


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--heddle", action="store_true", help="run CUDA code on the CPU if there is no GPU")
    parser.addoption("--heddle-check", action="store_true", help="run CUDA code on the CPU, and fail a test whose "
                     "kernels have an overrun, a race or another finding of `heddle check`")


def pytest_load_initial_conftests(early_config: Any) -> None:
    """This comes before any conftest.py, which is likely to import PyTorch."""
    options = early_config.known_args_namespace
    if options.heddle_check:
        importlib.import_module("pytest_heddle_check").start(early_config)
    elif not options.heddle:
        return
    try:
        importlib.import_module("heddle")
    except ImportError as error:
        raise pytest.UsageError(str(error)) from None
