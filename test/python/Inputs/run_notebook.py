"""Runs the example notebook's cells in IPython, and checks what a reader would see."""

import html
import json
import sys
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

shell = InteractiveShell.instance()


def run(source):
    with capture_output() as seen:
        succeeded = shell.run_cell(source).success
    return succeeded, seen.stdout + seen.stderr, [output.data for output in seen.outputs]


cells = [cell for cell in json.loads(Path(sys.argv[1]).read_text())["cells"] if cell["cell_type"] == "code"]
_, naive, racing, tiled = results = [run("".join(cell["source"])) for cell in cells]
for cell, (succeeded, text, _) in zip(cells, results, strict=True):
    assert succeeded != ("raises-exception" in cell["metadata"].get("tags", [])), text

_, text, (shown,) = naive
assert text == "out[1] = 1024\nheddle check: no findings\n", text
assert "stores touch 32 sectors" in shown["text/plain"] and "naive.cu:6" in shown["text/plain"], shown["text/plain"]
assert shown["text/html"].count("<") == 2 and "uncoalesced-store" in html.unescape(shown["text/html"])
assert "[race]" in racing[1] and not racing[2], racing
assert "fixed              uncoalesced-store" in tiled[2][0]["text/plain"], tiled[2][0]["text/plain"]

for cell, message in {
    "%%cuda\nint main() { return missing; }": "cell.cu:2:21: error",
    "%%cuda --compare nothing\nint main() {}": "no cell has run with `--name nothing`",
    "%%cuda --name ../elsewhere\nint main() {}": "a name has only letters",
}.items():
    succeeded, text, shown = run(cell)
    assert not succeeded and message in text and not shown, text
