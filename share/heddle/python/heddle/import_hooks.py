"""Calls a function around the running of a module, whenever and by whichever loader that is imported."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import ModuleType

TYPE_CHECKING = False  # `typing` is slow to import.
if TYPE_CHECKING:
    from typing import Any

    # Gets the empty module, and a function that runs its code.
    Hook = Callable[[Any, Callable[[], None]], None]


class _Loader:
    """Stands for the real loader until the module runs."""

    def __init__(self, loader: Any, hook: Hook) -> None:
        self._loader, self._hook = loader, hook

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._hook(module, lambda: self._loader.exec_module(module))


class _Finder:
    def __init__(self) -> None:
        self.hooks: dict[str, Hook] = {}
        self.files: dict[str, str] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in self.files:
            return spec_from_file_location(name, self.files[name])
        if name not in self.hooks:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1:]:
            spec: Any = finder.find_spec(name, path, target)
            if spec:
                if spec.loader:
                    spec.loader = _Loader(spec.loader, self.hooks[name])
                return spec  # type: ignore[no-any-return]
        return None


_finder = _Finder()


def around_import(name: str, hook: Hook) -> None:
    """It goes around any earlier hook for the same module."""
    if not _finder.hooks:
        sys.meta_path.insert(0, _finder)
    inner = _finder.hooks.get(name, lambda module, run: run())
    _finder.hooks[name] = lambda module, run: hook(module, lambda: inner(module, run))


def import_from(name: str, file: str) -> None:
    """For a hook to call: makes `file` the module of that name."""
    _finder.files[name] = file


def after_import(name: str, change: Callable[[Any], None]) -> None:
    def hook(module: Any, run: Callable[[], None]) -> None:
        run()
        change(module)

    if name in sys.modules:
        change(sys.modules[name])
    else:
        around_import(name, hook)


def stay_ahead_of_pytest(assertion: Any) -> None:
    """Its finder puts itself first, and loads each module that `python_files` matches, which may be all of them."""
    install = assertion.install_importhook

    def install_behind(*args: Any) -> Any:
        installed = install(*args)
        sys.meta_path.sort(key=lambda finder: finder is not _finder)
        return installed

    assertion.install_importhook = install_behind
