"""usage: layers.py SRC. Prints each include that points the wrong way, and each call of Linux outside os/."""

import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path

# A folder may include itself, the folders named here, and whatever those may include. A folder with no row belongs
# to the nearest one above it that has one.
USES = {
    "support": [],
    "os": ["support"],
    "abi": ["support"],
    "ptx": ["support"],
    "image": ["support"],
    "devicelib": [],
    "backend": ["abi", "image", "os", "ptx"],
    "backend/cpu": ["backend"],
    "backend/gpu": ["backend"],
    "runtime": ["backend"],
    "runtime/calls": ["runtime"],
    "runtime/api": ["runtime/calls"],
    "runtime/driver_api": ["runtime/calls"],
    "profile/model": ["abi", "ptx"],
    "profile": ["profile/model", "os"],
    "profile/report": ["profile"],
    "profile/record": ["profile", "runtime", "backend/cpu"],
    "check/model": ["abi", "ptx"],
    "check": ["check/model", "runtime", "backend/cpu"],
    "linkage": ["backend"],
    "compiler": ["abi", "os", "ptx", "check/model", "profile/model"],
    "nvcc": ["image", "os", "ptx"],
    "toolkit": ["nvcc"],
    "frontend": ["compiler", "nvcc"],
    "libraries": ["abi", "os"],
    "libraries/nvjitlink": ["nvcc"],
    "libraries/nvrtc": ["nvcc"],
    "libraries/nvvm": ["nvcc"],
    "cli": ["nvcc", "check", "profile/report"],
}
LLVM_USERS = ["compiler", "frontend"]
LINUX = re.compile(
    r'"/proc|"/sys/|\b(memfd_create|mremap|madvise|prctl|syscall|sched_getaffinity|pthread_setname_np'
    r"|sigaction|dl_iterate_phdr|dlinfo|dladdr1?|on_exit)\("
)


def layer_of(path):
    return next((str(folder) for folder in path.parents if str(folder) in USES), None)


def reachable():
    """Also fails if the table has a cycle."""
    below = {}
    for layer in TopologicalSorter(USES).static_order():
        below[layer] = {layer}.union(*(below[used] for used in USES[layer]))
    return below


def faults_in(path, text, below):
    layer = layer_of(path)
    if not layer:
        yield f"{path}: its folder has no row in {Path(__file__).name}"
        return
    for number, line in enumerate(text.splitlines(), 1):
        if own := re.match(r'\s*#\s*include "([\w/]+/[\w.]+)"', line):
            if layer_of(Path(own[1])) not in below[layer]:
                yield f"{path}:{number}: {layer} may not include {own[1]}"
        elif re.match(r"\s*#\s*include <(llvm|clang)/", line) and layer not in LLVM_USERS:
            yield f"{path}:{number}: {layer} may not use LLVM"
        elif layer != "os" and (call := LINUX.search(line.split("//")[0])):
            yield f"{path}:{number}: {call[0]} belongs in os/"


def main(root):
    below = reachable()
    sources = sorted(path for path in root.rglob("*") if path.suffix in (".h", ".cpp", ".cu", ".c", ".inc", ".def"))
    faults = [fault for path in sources for fault in faults_in(path.relative_to(root), path.read_text(), below)]
    print("\n".join(faults) or f"{len(sources)} files are in order")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
