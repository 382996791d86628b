"""Decides what takes the place of each of PyTorch's CUDA kernels."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import torch

from . import attention, equivalents, layouts, normalization, recurrent, rules
from .bridge import Bridge

Kernel = Callable[..., Any]

# For operators that have no CPU kernel. They are written in other operators, on the device.
EQUIVALENTS: dict[str, Kernel] = {**attention.EQUIVALENTS, **equivalents.EQUIVALENTS, **normalization.EQUIVALENTS,
                                  **recurrent.EQUIVALENTS}
# For those whose CUDA kernel takes or gives other types or layouts than the CPU's, which is their first argument.
ADAPTERS: dict[str, Kernel] = {**equivalents.ADAPTERS, **layouts.ADAPTERS, **normalization.ADAPTERS}

# Its registrations last as long as it does.
_library = torch.library.Library("aten", "IMPL")


def _is_view(schema: Any) -> bool:
    return any(result.alias_info and not result.alias_info.is_write for result in schema.returns)


def _replace(bridge: Bridge, name: str) -> None:
    full, (base, _, overload) = f"aten::{name}", name.partition(".")
    has_kernel = functools.partial(torch._C._dispatch_has_kernel_for_dispatch_key, full)
    for key, names in rules.COPIED.items():
        if base in names and has_kernel(key):
            bridge.run_on_host(name, key, rules.Rule(copies=True, widens=base in rules.WIDENED))
    if base in rules.NATIVE or not (base in rules.UNLISTED or has_kernel("CUDA")):
        return
    schema = torch._C._get_schema(f"aten::{base}", overload)
    if _is_view(schema) or _is_overridden(name):
        return
    if name in EQUIVALENTS:
        _register(name, EQUIVALENTS[name])
    elif not torch._C._dispatch_has_computed_kernel_for_dispatch_key(full, "CPU"):
        bridge.refuse(name, "CUDA")
    elif base.startswith("_foreach_"):
        bridge.run_generic(name)
    else:
        rule = rules.rule_for(base, schema)
        bridge.run_on_host(name, "CUDA", rule)
        if name in ADAPTERS:
            bridged = torch.library.get_kernel(full, "CUDA")
            call = functools.partial(bridged.call_boxed, torch._C.DispatchKeySet(torch._C.DispatchKey.CUDA))
            _register(name, functools.partial(ADAPTERS[name], call))
            if base in rules.SAME_IN_FLOAT32:
                bridge.run_float32_on_host(name, rule)


def _is_overridden(name: str) -> bool:
    """Whether the program has given the operator a kernel of its own, such as one in Triton."""
    return f"aten/{name}/CUDA" in torch.library._impls


def _register(name: str, kernel: Kernel) -> None:
    def without_autocast(*args: Any, **kwargs: Any) -> Any:
        with torch._C._DisableAutocast():
            return kernel(*args, **kwargs)

    _library.impl(name, without_autocast, "CUDA")
    torch.library._impls.discard(f"aten/{name}/CUDA")  # Or the program could not override it.


def replace_all() -> None:
    bridge = Bridge()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for full in torch._C._dispatch_get_all_op_names():
            if full.startswith("aten::"):
                _replace(bridge, full.removeprefix("aten::"))
