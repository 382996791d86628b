"""usage: forget_home.py PREFIX FILE. Spoils each mention of an install in a binary, as if that had been removed."""

import os
import sys
from pathlib import Path

prefix, file = os.fsencode(sys.argv[1]), Path(sys.argv[2])
file.write_bytes(file.read_bytes().replace(prefix, b"/" + b"_" * (len(prefix) - 1)))
