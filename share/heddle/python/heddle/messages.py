"""What Heddle says about a framework."""

import warnings

# The releases that the tests have passed with.
TESTED = {"PyTorch": ("2.11", "2.14", "2.15", "2.16"), "Triton": ("3.6", "3.8", "3.9"), "CuPy": ("14.2",)}
_PACKAGES = {"PyTorch": "torch", "Triton": "triton", "CuPy": "cupy-cuda13x"}


class HeddleWarning(UserWarning):
    """A framework will not work with Heddle as it is installed, or may not."""


def warn(text: str) -> None:
    warnings.warn(text, HeddleWarning, stacklevel=2)


def check_version(framework: str, version: str) -> None:
    tested = TESTED[framework]
    if ".".join(version.split(".")[:2]) not in tested:
        warn(f"Heddle is tested with {framework} {', '.join(tested)}, and this is {version}; if something fails, try "
             f"`pip install '{_PACKAGES[framework]}=={tested[-1]}.*'`")
