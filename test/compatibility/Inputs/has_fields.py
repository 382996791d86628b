"""usage: has_fields.py OLD.json NEW.json. Fails unless NEW has each field of OLD, with a value of the same kind."""

import json
import sys
from pathlib import Path


def fields(value: object, path: str) -> set[str]:
    if isinstance(value, dict):
        return {field for name, part in value.items() for field in fields(part, f"{path}.{name}")}
    if isinstance(value, list):
        return {field for part in value for field in fields(part, f"{path}[]")}
    return {f"{path}: {'float' if type(value) is int else type(value).__name__}"}


old, new = (fields(json.loads(Path(name).read_text()), "") for name in sys.argv[1:])
sys.exit("missing: " + ", ".join(sorted(old - new)) if old - new else 0)
