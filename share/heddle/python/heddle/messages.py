"""What Heddle says about a framework."""

import warnings

# The releases that the tests have passed with.
TESTED = {"PyTorch": ("2.14", "2.15", "2.16"), "Triton": ("3.8", "3.9"), "CuPy": ("14.2",)}
_PACKAGES = {"PyTorch": "torch", "Triton": "triton", "CuPy": "cupy-cuda13x"}


class HeddleWarning(UserWarning):
    """A framework will not work with Heddle as it is installed, or may not."""


def warn(text: str) -> None:
    warnings.warn(text, HeddleWarning, stacklevel=2)


def check_version(framework: str, version: str) -> None:
    tested = TESTED[framework]
    if ".".join(version.split(".")[:2]) not in tested:
        span = f"{tested[0]} to {tested[-1]}" if len(tested) > 1 else tested[0]
        warn(f"Heddle is tested with {framework} {span}, and this is {version}; if something fails, try "
             f"`pip install '{_PACKAGES[framework]}=={tested[-1]}.*'`")
