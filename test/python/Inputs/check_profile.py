"""usage: check_profile.py PROGRAM.py REPORT.json. The report must name the lines that the program marks."""

import json
import re
import sys
from pathlib import Path

program, report = Path(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text())
marks = {found[1]: number for number, text in enumerate(program.read_text().splitlines(), 1)
         if (found := re.search(r"# line: (\w+)", text))}


def is_at(place, mark):
    return (Path(place["file"]).name, place["line"]) == (program.name, marks[mark])


launches = report["launches"]
assert all(launch["estimated_microseconds"] > 1 for launch in launches), launches
own = next(launch for launch in launches if "every_other" in launch["kernel"])
load = next(line["counters"] for line in own["lines"] if is_at(line, "load"))
assert load["global_load_sectors"] == 32 * load["global_load_requests"], load
assert any(finding["kind"] == "uncoalesced-load" and is_at(finding, "load") for finding in report["findings"])
assert is_at(own["launched_from"], "launch"), own["launched_from"]
