"""`pytest --heddle`. Every run of pytest imports this, so it is outside the package, whose import turns Heddle on."""

import importlib
from typing import Any

import pytest


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--heddle", action="store_true", help="run CUDA code on the CPU if there is no GPU")


def pytest_load_initial_conftests(early_config: Any) -> None:
    """This comes before any conftest.py, which is likely to import PyTorch."""
    if not early_config.known_args_namespace.heddle:
        return
    try:
        importlib.import_module("heddle")
    except ImportError as error:
        raise pytest.UsageError(str(error)) from None
