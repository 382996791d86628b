"""Writes the table of refused calls in docs/driver-api.md. With --check, fails if it is out of date."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADING = "| Why | On a GPU | Calls |\n| --- | --- | --- |\n"


def table() -> str:
    topics = (ROOT / "src/runtime/driver_api/refusal_topics.def").read_text()
    rows = re.findall(r"(?m)^__HEDDLE_(\w+)\((\w+), \d+, (\w+),", (ROOT / "include/heddle/refused.def").read_text())
    text = HEADING
    for topic, reason in re.findall(r'HEDDLE_TOPIC\((\w+), "(.*)"\)', topics):
        kinds, names = zip(*((kind, f"`{name}`") for kind, name, its_topic in rows if its_topic == topic), strict=True)
        on_gpu = "Forwarded" if kinds[0] == "GPU_ONLY" else "Refused"
        text += f"| {reason[0].upper()}{reason[1:]} | {on_gpu} | {', '.join(names)} |\n"
    return text


def main() -> None:
    manual = ROOT / "docs/driver-api.md"
    old = manual.read_text()
    new, count = re.subn(re.escape(HEADING) + r"(\|.*\n)*", lambda _: table(), old)
    if "--check" not in sys.argv:
        manual.write_text(new)
    elif count != 1 or new != old:
        sys.exit("docs/driver-api.md is out of date; run python3 scripts/refused-calls.py")


if __name__ == "__main__":
    main()
