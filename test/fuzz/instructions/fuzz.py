#!/usr/bin/env python3
"""Compares each row of the instruction table, in each of its forms, with a real GPU. See docs/testing.md.

A case's answer is a digest of its 1,024 threads' results. An approximate instruction's is `close`, if every result is
within the stated error of the exact value.
"""

import argparse
import hashlib
import lzma
import multiprocessing
import os
import re
import struct
import sys
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

from accuracy import first_error, is_approximate
from cases import TESTED_ELSEWHERE, batches, cases_of, sample
from devices import RunError, accepted_by_ptxas, run_on_cpu, run_on_gpu
from kernel import SLOT_BYTES, Case
from operands import THREADS, column
from table import ROOT, Row, bits_of, read_rows

ANSWERS = Path(__file__).with_name("answers.txt.xz")
FORMAT = "heddle instruction answers 1"
GPU_SECONDS = 15


def answer_of(case: Case, results: bytes) -> str:
    if is_approximate(case.form):
        return first_error(case.form, results) or "close"
    return hashlib.sha256(results).hexdigest()[:8]


def read_answers(path: Path) -> dict[str, str]:
    first, *lines = lzma.decompress(path.read_bytes()).decode().splitlines()
    if first != FORMAT:
        sys.exit(f"{path} does not start with `{FORMAT}`")
    return dict(line.split("\t") for line in lines)


def write_answers(path: Path, answers: dict[str, str]) -> None:
    lines = [FORMAT, *(f"{name}\t{answer}" for name, answer in sorted(answers.items()))]
    path.write_bytes(lzma.compress("\n".join([*lines, ""]).encode()))


def run_batch(batch: list[Case], run: Callable[[list[Case]], bytes]) -> Iterator[tuple[Case, bytes | RunError]]:
    """Halves a batch that fails, to find the case at fault."""
    try:
        results = run(batch)
    except RunError as error:
        if len(batch) == 1:
            yield batch[0], error
            return
        for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):
            yield from run_batch(half, run)
        return
    start = 0
    for case in batch:
        yield case, results[start : start + case.slots * SLOT_BYTES]
        start += case.slots * SLOT_BYTES


def describe_difference(case: Case, ours: bytes, theirs: bytes) -> str:
    pairs = zip(struct.iter_unpack("<Q", ours), struct.iter_unpack("<Q", theirs), strict=True)
    wrong = [(index, got, wanted) for index, ((got,), (wanted,)) in enumerate(pairs) if got != wanted]
    text = f"{len(wrong)} results differ"
    kinds = [kind if "f" in kind else f"b{bits_of(kind)}" for _, kind in case.form.operands()[1:5] if kind != "pred"]
    for index, got, wanted in wrong[:: len(wrong) // 3 + 1]:
        slot, thread = divmod(index, THREADS)
        operands = [f"{column(k, i)[thread]:#x}" for i, k in enumerate(kinds) if case.form.row.effect == "Pure"]
        text += f"\n    result {slot} of thread {thread} ({', '.join(operands)}): {got:#x}, not {wanted:#x}"
    return text


def is_covered(row: Row, cases: list[Case]) -> bool:
    if row.lowering not in TESTED_ELSEWHERE:
        return bool(cases)
    test = (ROOT / "test" / TESTED_ELSEWHERE[row.lowering]).read_text()
    return bool(re.search(rf"^\s*(@\S+ )?{row.mnemonic}[.;]", test, re.MULTILINE))


def beside_a_flushing_sum(cases: list[Case]) -> list[list[Case]]:
    """Gives each case on floats a kernel that takes the CPU's flushing mode, if the compiler allows."""
    on_floats = [case for case in cases if any("f" in kind for kind in case.form.types)]
    for case in on_floats:
        case.compute("f32", "add.ftz.f32", "0f00000000", "0f00000000")
    return [[case] for case in on_floats]


def check(arguments: argparse.Namespace, table: dict[Row, list[Case]]) -> int:
    answers = read_answers(arguments.answers)
    failures, chosen = 0, []
    for row, cases in table.items():
        recorded = [case for case in cases if case.name in answers]
        if not is_covered(row, recorded):
            print(f"no answer is recorded for {row}")
            failures += 1
        chosen += recorded if arguments.all else sample(recorded)
    raw = zipfile.ZipFile(arguments.raw) if arguments.raw else None
    run = partial(run_on_cpu, runner=arguments.runner, scheduler=arguments.scheduler, tier=arguments.tier)
    work = beside_a_flushing_sum(chosen) if arguments.flushing else list(batches(chosen))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for case, results in chain.from_iterable(pool.map(lambda batch: list(run_batch(batch, run)), work)):
            answer = str(results) if isinstance(results, RunError) else answer_of(case, results)
            if answer == answers[case.name]:
                continue
            failures += 1
            if raw and isinstance(results, bytes) and not is_approximate(case.form):
                answer = describe_difference(case, results, raw.read(case.name))
            print(f"{case.name}: {answer}", flush=True)
    print(f"{sum(map(len, work))} cases of {len(table)} rows, {failures} failures")
    return failures


def record_share(share: list[list[Case]]) -> list[tuple[Case, bytes | RunError]]:
    """A fault spoils a process's use of the GPU, so the runs are in a child, which is then replaced."""
    child = multiprocessing.Pool(1)

    def run(batch: list[Case]) -> bytes:
        nonlocal child
        try:
            return child.apply_async(run_on_gpu, [batch]).get(GPU_SECONDS)
        except (RunError, multiprocessing.TimeoutError) as error:
            child.terminate()
            child = multiprocessing.Pool(1)
            raise RunError(str(error) or "it did not end") from error

    accepted = filter(None, map(accepted_by_ptxas, share))
    results = [result for batch in accepted for result in run_batch(batch, run)]
    child.terminate()
    return results


def record(arguments: argparse.Namespace, table: dict[Row, list[Case]]) -> int:
    work = list(batches(case for cases in table.values() for case in cases))
    answers = read_answers(arguments.answers) if arguments.only and arguments.answers.exists() else {}
    failures = 0
    with ProcessPoolExecutor(arguments.jobs) as pool, zipfile.ZipFile(arguments.raw, "w") as raw:
        for share in pool.map(record_share, [work[first :: arguments.jobs] for first in range(arguments.jobs)]):
            for case, results in share:
                answer = str(results) if isinstance(results, RunError) else answer_of(case, results)
                if isinstance(results, bytes) and case.name not in raw.NameToInfo:
                    raw.writestr(case.name, results)
                if " " in answer:
                    print(f"{case.name}: {answer}")
                    failures += 1
                else:
                    answers[case.name] = answer
    write_answers(arguments.answers, answers)
    print(f"{len(answers)} answers, {failures} failures")
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=Path, default=ANSWERS)
    parser.add_argument("--only", default="", help="a regular expression for the mnemonics to take")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("check", help="run cases on the CPU, and compare them with the recorded answers")
    command.add_argument("--all", action="store_true", help="every case, not a sample of each row")
    command.add_argument("--flushing", action="store_true", help="each case on floats alone, beside an `add.ftz`")
    command.add_argument("--scheduler", default="auto", choices=["auto", "simd", "coroutine"])
    command.add_argument("--tier", default="tuned", choices=["tuned", "quick"])
    command.add_argument("--runner", type=Path, default=ROOT / "build/test/heddle-run-ptx")
    command.add_argument("--raw", type=Path, help="the GPU's results from `record`, to show what differs")
    command.set_defaults(run=check)
    command = commands.add_parser("record", help="run the cases that ptxas accepts on a GPU, and write the answers")
    command.add_argument("raw", type=Path, help="a zip file to write, of every result")
    command.set_defaults(run=record)
    arguments = parser.parse_args()
    rows = [row for row in read_rows() if re.fullmatch(arguments.only or ".*", row.mnemonic)]
    return 1 if arguments.run(arguments, {row: cases_of(row) for row in rows}) else 0


if __name__ == "__main__":
    sys.exit(main())
