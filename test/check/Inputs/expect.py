"""expect.py SOURCE [flags]: the errors and warnings are exactly those that the source's `// finds: KIND` and
`// warns: KIND` comments name. With --strict, both are errors."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def findings(arguments):
    """The exit status, what was printed, and the file, line and kind of each error."""
    status, output, found = all_findings(arguments)
    return status, output, [each[:3] for each in found if each[3] == "error"]


def all_findings(arguments):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.sarif"
        command = ["heddle", "check", "--sarif", str(report), *arguments]
        run = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
        if not report.exists():
            sys.exit(run.stderr)
        results = json.loads(report.read_text())["runs"][0]["results"]
    found = []
    for result in results:
        at = result["locations"][0]["physicalLocation"]
        if result["level"] != "note":
            found.append((Path(at["artifactLocation"]["uri"]).name, at["region"]["startLine"], result["ruleId"],
                          result["level"]))
    return run.returncode, run.stderr, sorted(found)


if __name__ == "__main__":
    source = next(Path(word) for word in sys.argv[1:] if word.endswith((".cu", ".py")))
    levels = {"finds": "error", "warns": "error" if "--strict" in sys.argv else "warning"}
    wanted = [(source.name, number, mark[2], levels[mark[1]])
              for number, line in enumerate(source.read_text().splitlines(), 1)
              if (mark := re.search(r"(?://|#) (finds|warns): (\S+)", line))]
    status, output, found = all_findings(sys.argv[1:])
    if found != wanted or (status != 0) != any(each[3] == "error" for each in wanted):
        missed, extra = sorted(set(wanted) - set(found)), sorted(set(found) - set(wanted))
        sys.exit(f"{output}\nmissed: {missed}\nnot expected: {extra}\nexit status {status}")
