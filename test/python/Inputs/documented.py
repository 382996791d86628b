"""usage: documented.py ROOT. Runs the examples in the current folder, with this Python for the one that they name."""

import os
import re
import subprocess
import sys
from pathlib import Path

root = Path(sys.argv[1])
manual, readme = (root / "docs/python.md").read_text(), (root / "README.md").read_text()
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]


def blocks(language, text):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


for number, block in enumerate(x for x in blocks("python", manual + readme) if "import torch" in x):
    name = named[1] if (named := re.match(r"# (\w+\.py)\n", block)) else f"example_{number}.py"
    Path(name).write_text(block)
    if not name.startswith("test_"):
        subprocess.run(["heddle", "exec", "--", sys.executable, name], check=True)

workflow = blocks("yaml", manual)[0]
assert re.search(r"torch==\S+", workflow)[0] in (root / "test/python/requirements-pytorch.txt").read_text().split()
last_step = re.findall(r"- run: (.*)", workflow)[-1]
subprocess.run(last_step.replace("pytest", "python -m pytest -p no:cacheprovider"), shell=True, check=True)
