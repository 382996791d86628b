"""`pytest --heddle-check`, which fails each test whose kernels have a finding. pytest_heddle.py loads it."""

import ctypes
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pytest

RESULTS = "HEDDLE_CHECK_RESULTS"


def _wait_for_kernels() -> None:
    """A test may end with its launches still under way. This does nothing if it has no context."""
    ctypes.CDLL("libcuda.so.1").cuCtxSynchronize()


def _describe(result: Any) -> str:
    place = result["locations"][0]["physicalLocation"]
    path = unquote(place["artifactLocation"]["uri"].removeprefix("file://"))
    message = result["message"]["text"]
    for escaped in ("{{", "}}", "\\[", "\\]"):
        message = message.replace(escaped, escaped[1])
    return f"{path}:{place['region']['startLine']}: {result['ruleId']}: {message}"


class Findings:
    """Each checked process adds a line to a file of its own for each finding."""

    def __init__(self) -> None:
        self._is_own_folder = RESULTS not in os.environ or "PYTEST_XDIST_WORKER" in os.environ
        if self._is_own_folder:
            os.environ[RESULTS] = tempfile.mkdtemp(prefix="heddle-check-")
        self._folder = Path(os.environ[RESULTS])
        self._seen: dict[Path, int] = {}

    def _take_errors(self) -> list[str]:
        _wait_for_kernels()
        errors = []
        for path in sorted(self._folder.iterdir()):
            lines = path.read_text().split("\n")[:-1]
            if path.suffix == ".incomplete" and path not in self._seen:
                errors.append(f"a finding could not be recorded in {self._folder}; see the standard error")
            results = map(json.loads, lines[self._seen.get(path, 0):])
            errors += [_describe(each) for each in results if each["level"] == "error" and "suppressions" not in each]
            self._seen[path] = len(lines)
        return errors

    def _checked(self) -> Generator[None, Any, Any]:
        try:
            outcome = yield
        except BaseException:
            self._take_errors()  # The test has failed already, and its standard error shows them.
            raise
        if errors := self._take_errors():
            pytest.fail("heddle check:\n" + "\n".join(errors), pytrace=False)
        return outcome

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, Any]:
        return (yield from self._checked())

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, Any, Any]:
        return (yield from self._checked())

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self) -> Generator[None, Any, Any]:
        return (yield from self._checked())

    def pytest_unconfigure(self) -> None:
        if self._is_own_folder:
            shutil.rmtree(self._folder, ignore_errors=True)


def start(config: Any) -> None:
    """Comes before `heddle` is imported, unless `heddle exec` has done that."""
    config.pluginmanager.register(Findings())
    if "heddle" in sys.modules and "heddle.checking" not in sys.modules:
        from heddle import checking, installation

        installation.has_gpu.cache_clear()
        checking.watch()
