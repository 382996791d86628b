"""Importing this, before PyTorch, Triton, CuPy or Numba, runs their CUDA code on the CPU of a machine that has no GPU.

It holds for this process and those that it starts. A framework is adapted as it is imported, so others pay nothing.
"""

import os

from . import frameworks, installation
from .messages import HeddleWarning

__all__ = ["HeddleWarning"]

if installation.is_on_search_paths():
    frameworks.watch()
elif not installation.has_gpu():
    frameworks.require_none_imported()
    installation.take_place_of_driver()
    frameworks.watch()

if "HEDDLE_PROFILE_RECORDINGS" in os.environ:
    from . import profiling

    profiling.start()

if installation.is_checked():
    from . import checking

    checking.watch()
