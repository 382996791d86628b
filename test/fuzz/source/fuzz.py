#!/usr/bin/env python3
"""Generates CUDA kernels that aim at each optimisation, and compares what Heddle makes of them with a reference."""

import argparse
import os
import re
import shlex
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from compose import Case, generate
from kernel import GENERATORS, Holds
from ways import INCLUDE, BuildError, InProcess, Outcome, Reference, WholeProgram, program

BATCH = 100  # Seeds that share a file, and so the start of each compiler.


@dataclass(frozen=True)
class Failure:
    case: Case
    how: str
    what: str


def difference(expected: Outcome, actual: Outcome) -> str | None:
    if expected.error:
        return f"the reference failed: {expected.error}"
    if actual.error:
        return actual.error
    if actual.printed != expected.printed:
        return f"it prints {actual.printed[:200]!r}, not {expected.printed[:200]!r}"
    if actual.words == expected.words:
        return None
    pairs = enumerate(zip(actual.words.split(), expected.words.split(), strict=True))
    return next(f"word {i} of the result is {got}, not {wanted}" for i, (got, wanted) in pairs if got != wanted)


@dataclass(frozen=True)
class Comparison:
    reference: Reference
    subject: InProcess | WholeProgram

    def failures(self, cases: list[Case]) -> list[Failure]:
        try:
            with tempfile.TemporaryDirectory() as folder:
                expected, actual = (way.run(cases, Path(folder)) for way in (self.reference, self.subject))
            found = list(map(difference, expected, actual))
        except BuildError as error:
            if len(cases) > 1:
                return self.failures(cases[: len(cases) // 2]) + self.failures(cases[len(cases) // 2 :])
            found = [str(error)]
        pairs = zip(cases, found, strict=True)
        return [Failure(case, self.subject.describe(case.seed), what) for case, what in pairs if what]

    def reduce(self, failure: Failure) -> Failure:
        """Drops parts for as long as the failure stays of its kind."""
        tried = 0
        while tried < len(candidates := failure.case.smaller()):
            again = self.failures([candidates[tried]])
            if again and again[0].what.split()[0] == failure.what.split()[0]:
                failure = again[0]
            else:
                tried += 1
        return failure


def comparison_for(settings: argparse.Namespace, seed: int) -> Comparison:
    reference = Reference(settings.runner, settings.host_compiler)
    heddle = shlex.join([str(settings.build / "bin/heddle-nvcc"), "-arch=sm_80"])
    if settings.nvidia:
        return Comparison(reference, WholeProgram(settings.nvidia, Holds.UNDER_NVIDIAS_NVCC))
    if settings.whole_program:
        return Comparison(reference, WholeProgram(heddle, Holds.ON_GPU))
    batch = seed // BATCH
    return Comparison(reference, InProcess(settings.runner, heddle, batch % 10 == 3, 1 + batch % 2, settings.tier))


def check_batch(settings: argparse.Namespace, seeds: range) -> tuple[Counter[str], list[Failure]]:
    """Counts the kernels of each generator."""
    comparison = comparison_for(settings, seeds[0])
    cases = [case for seed in seeds if (case := generate(seed, settings.only)).holds >= comparison.subject.needs]
    failures = comparison.failures(cases) if cases else []
    return Counter(case.generators[0] for case in cases), failures


def save(failure: Failure, folder: Path) -> Path:
    """As a program that any nvcc builds."""
    shutil.copytree(INCLUDE, folder, dirs_exist_ok=True)
    path = folder / f"seed-{failure.case.seed}.cu"
    heading = "".join(f"// {line}\n" for line in [failure.how, *failure.what.splitlines()])
    path.write_text(heading + re.sub(r"\n\s*\n", "\n", program([failure.case])))
    return path


def report(settings: argparse.Namespace, failure: Failure, number: int) -> None:
    if number <= settings.reduce:
        failure = comparison_for(settings, failure.case.seed).reduce(failure)
    parts = ", ".join(name for name in failure.case.generators if f"// {name}\n" in failure.case.text)
    print(
        f"seed {failure.case.seed} ({parts}; {failure.how}): {failure.what}: {save(failure, settings.save)}", flush=True
    )


def fuzz(settings: argparse.Namespace) -> bool:
    end, started = settings.seed + settings.count, time.monotonic()
    starts = [settings.seed, *range((settings.seed // BATCH + 1) * BATCH, end, BATCH)]
    batches = [range(start, stop) for start, stop in zip(starts, [*starts[1:], end], strict=True)]
    counts: Counter[str] = Counter()
    failed = 0
    with ProcessPoolExecutor(settings.jobs) as pool:
        for more, failures in pool.map(partial(check_batch, settings), batches):
            counts += more
            for failure in failures:
                failed += 1
                report(settings, failure, failed)
            if (failed and not settings.keep_going) or time.monotonic() - started > settings.seconds:
                pool.shutdown(cancel_futures=True)
                break
    spent = sum(os.times()[:4])
    agreed = counts.total() - failed
    print(f"{agreed} kernels of {len(counts)} generators agreed and {failed} did not, in {spent:.0f} CPU-seconds")
    return failed == 0 and counts.total() > 0


def parse_settings() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=Path(__file__).resolve().parents[3] / "build", help="Heddle's build folder")
    add("--seed", type=int, default=0, help="the first kernel")
    add("--count", type=int, default=BATCH, help="how many kernels")
    add("--only", choices=[each.name for each in GENERATORS], metavar="GENERATOR", help="use one generator alone")
    add("--tier", choices=["tuned", "quick", "mixed"], help="run each kernel in this tier alone")
    add("--jobs", type=int, default=1, help="how many batches to check at once")
    add("--seconds", type=float, default=float("inf"), help="start no batch after this long")
    add("--keep-going", action="store_true", help="do not stop at the first batch with a failure")
    add("--reduce", type=int, default=3, metavar="N", help="make the first N failures small")
    add("--save", type=Path, default=Path("fuzz-failures"), help="where failing kernels go")
    add("--whole-program", action="store_true", help="build programs and run them, on a GPU if there is one")
    add("--nvidia", metavar="NVCC", help="the same, but build with this command, which names sm_80 or later")
    add("--host-compiler", default="c++", help="what builds the reference, with flags")
    add("--print", action="store_true", help="print the kernels as a program instead")
    settings = parser.parse_args()
    settings.runner = settings.build / "test/fuzz-source-runner"
    return settings


if __name__ == "__main__":
    chosen = parse_settings()
    if chosen.print:
        print(program([generate(seed, chosen.only) for seed in range(chosen.seed, chosen.seed + chosen.count)]))
    else:
        sys.exit(0 if fuzz(chosen) else 1)
