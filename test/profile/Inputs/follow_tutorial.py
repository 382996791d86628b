"""Does what a Markdown page says, in the working folder.

A `console` block's commands must print what it shows, where `...` stands for any lines. A `cuda` block must be in one
of the sources, and a `diff` block is applied to the one that it fits.
"""

import re
import subprocess
import sys
from pathlib import Path


def source_with(text):
    found = [path for path in Path().glob("*.cu") if text in path.read_text()]
    assert len(found) == 1, f"{len(found)} sources hold:\n{text}"
    return found[0]


def apply_diff(diff):
    before, after = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != sign) for sign in "+-")
    path = source_with(before)
    path.write_text(path.read_text().replace(before, after))


def run_session(session):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        printed = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        ).stdout
        pattern = "".join(r"(?:.*\n)*?" if line == "...\n" else re.escape(line) for line in shown.splitlines(True))
        assert re.fullmatch(pattern, printed), f"`{command}` printed:\n{printed}\nbut the page shows:\n{shown}"


blocks = re.findall(r"^```(console|cuda|diff)\n(.*?)^```$", Path(sys.argv[1]).read_text(), re.MULTILINE | re.DOTALL)
assert {kind for kind, _ in blocks} == {"console", "cuda", "diff"}
for kind, body in blocks:
    {"console": run_session, "cuda": source_with, "diff": apply_diff}[kind](body)
