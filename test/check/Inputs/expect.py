"""expect.py SOURCE [flags]: the findings are exactly those that the source's `// finds: KIND` comments name."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def findings(arguments):
    """The exit status, what was printed, and each finding's file, line and kind."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.sarif"
        command = ["heddle", "check", "--sarif", str(report), *arguments]
        run = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
        if not report.exists():
            sys.exit(run.stderr)
        results = json.loads(report.read_text())["runs"][0]["results"]
    places = [(result["locations"][0]["physicalLocation"], result["ruleId"]) for result in results]
    found = [(Path(at["artifactLocation"]["uri"]).name, at["region"]["startLine"], kind) for at, kind in places]
    return run.returncode, run.stderr, sorted(found)


if __name__ == "__main__":
    source = Path(sys.argv[1])
    lines = enumerate(source.read_text().splitlines(), 1)
    wanted = [(source.name, number, mark[1]) for number, line in lines if (mark := re.search(r"// finds: (\S+)", line))]
    status, output, found = findings(sys.argv[1:])
    if found != wanted or (status != 0) != bool(wanted):
        missed, extra = sorted(set(wanted) - set(found)), sorted(set(found) - set(wanted))
        sys.exit(f"{output}\nmissed: {missed}\nnot expected: {extra}\nexit status {status}")
