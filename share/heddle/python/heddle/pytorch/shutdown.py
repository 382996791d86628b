"""Lets autograd's threads come to rest before Python ends.

Such a thread reports that a backward pass is over, and only then drops its Python objects. If the interpreter has begun
to end by then, taking its lock aborts the process.
"""

import contextlib
import time
from pathlib import Path

LOOKS, SECONDS_BETWEEN_LOOKS = 1000, 0.002


def _is_autograd_running() -> bool:
    for thread in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):  # It has ended.
            name, _, rest = (thread / "stat").read_bytes().rpartition(b") ")
            if b"(pt_autograd" in name and rest.startswith(b"R"):
                return True
    return False


def wait_for_autograd() -> None:
    """A thread that sleeps may only be waiting for the interpreter's lock, so it must be seen asleep twice."""
    was_running = True
    for _ in range(LOOKS):
        time.sleep(SECONDS_BETWEEN_LOOKS)
        is_running = _is_autograd_running()
        if not (is_running or was_running):
            return
        was_running = is_running
