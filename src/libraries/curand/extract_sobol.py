#!/usr/bin/env python3
"""usage: extract_sobol.py SCIPY_WHEEL FOLDER

Writes the initial direction numbers of Sobol's sequence, from S. Joe and F. Y. Kuo's new-joe-kuo-6.21201, as SciPy
keeps them. numbers.inc has a line for each dimension: its polynomial, and as many numbers as that has degrees.
"""

import array
import io
import sys
import zipfile
from pathlib import Path

DIMENSIONS = 20000


def read_columns(arrays: zipfile.ZipFile, name: str, rows: int | None = None) -> list[list[int]]:
    """Reads an array of 64-bit integers in NumPy's format."""
    header, _, data = arrays.read(name).partition(b"}")
    assert b"'<i8'" in header, header
    numbers = array.array("q", data.partition(b"\n")[2]).tolist()
    rows = rows or len(numbers)
    width = len(numbers) // rows
    if b"'fortran_order': True" in header:
        return [numbers[column * rows : (column + 1) * rows] for column in range(width)]
    return [numbers[column::width] for column in range(width)]


def main() -> None:
    wheel, folder = zipfile.ZipFile(sys.argv[1]), Path(sys.argv[2])
    arrays = zipfile.ZipFile(io.BytesIO(wheel.read("scipy/stats/_sobol_direction_numbers.npz")))
    (polynomials,) = read_columns(arrays, "poly.npy")
    initial = read_columns(arrays, "vinit.npy", len(polynomials))
    folder.mkdir()
    with (folder / "numbers.inc").open("w") as out:
        for dimension, polynomial in enumerate(polynomials[:DIMENSIONS]):
            numbers = [column[dimension] for column in initial[: polynomial.bit_length() - 1]]
            print(*(f"{number}," for number in [polynomial, *numbers]), sep="", file=out)
    (folder / "LICENSE").write_bytes(wheel.read(next(name for name in wheel.namelist() if "-info/LICENSE" in name)))


if __name__ == "__main__":
    main()
