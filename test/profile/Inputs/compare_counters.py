"""usage: compare_counters.py MEASURED REPORT..."""

import json
import sys
from pathlib import Path

heading, *rows = (line.split() for line in Path(sys.argv[1]).read_text().splitlines() if not line.startswith("#"))
measured = {row[0]: dict(zip(heading[1:], map(int, row[1:]), strict=True)) for row in rows}
reports = [
    {at["kernel"]: at["counters"] for at in json.loads(Path(path).read_text())["launches"]} for path in sys.argv[2:]
]
wrong = [
    f"{kernel}: {name} is {reports[0][kernel][name]}, but {value} on the H100"
    for kernel, counters in measured.items()
    for name, value in counters.items()
    if reports[0][kernel][name] != value
]
wrong += [
    f"{kernel}: the reports differ" for report in reports for kernel in report if report[kernel] != reports[0][kernel]
]
sys.exit("\n".join(wrong) or None)
