"""What the packages say of Heddle."""

import platform
import re
import sys
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parents[2]
PYTHON_PACKAGES = "share/heddle/python"


def _described_in(folder: Path) -> Any:
    return tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))


PROJECT = _described_in(ROOT)["project"]
PYTHON_PROJECT = _described_in(ROOT / PYTHON_PACKAGES)
VERSION = re.findall(r"project\(Heddle VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text("utf-8"))[0]
STEM = f"{PROJECT['name'].replace('-', '_')}-{VERSION}"
WHEEL_TAG = f"py3-none-manylinux_2_28_{platform.machine()}"


def core_metadata() -> str:
    fields = {"Metadata-Version": "2.1", "Name": PROJECT["name"], "Version": VERSION, "Summary": PROJECT["description"],
              "Requires-Python": PROJECT["requires-python"], "Description-Content-Type": "text/markdown"}
    header = "".join(f"{name}: {value}\n" for name, value in fields.items())
    return f"{header}\n{(ROOT / PROJECT['readme']).read_text('utf-8')}"


def write_dist_info(parent: Path) -> Path:
    folder = parent / f"{STEM}.dist-info"
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text(core_metadata(), "utf-8")
    (folder / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: heddle\nRoot-Is-Purelib: false\nTag: {WHEEL_TAG}\n")
    with open(folder / "entry_points.txt", "w") as file:
        for group, points in PYTHON_PROJECT["project"]["entry-points"].items():
            print(f"[{group}]", *(f"{name} = {target}" for name, target in points.items()), sep="\n", file=file)
    return folder
