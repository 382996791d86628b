"""The ways to build and run a batch of cases: the reference, Heddle's compilers in one process, and a whole program."""

import os
import shlex
import signal
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from compose import Case
from kernel import Holds

INCLUDE = Path(__file__).resolve().parent / "include"
BUILD_SECONDS = 60
RESULT_MARK = "\n=>"


@dataclass(frozen=True)
class Outcome:
    printed: str = ""
    words: str = ""
    error: str = ""


class BuildError(Exception):
    pass


def build(command: list[str], text: str, source: Path, product: Path) -> None:
    source.write_text(text)
    command = [*command, "-w", f"-I{INCLUDE}", str(source), "-o", str(product)]
    # `timeout` ends the compiler's own children too.
    done = subprocess.run(["timeout", str(BUILD_SECONDS), *command], capture_output=True, text=True, check=False)
    if done.returncode:
        raise BuildError(f"{command[0]} failed with status {done.returncode}: {done.stderr[:2000]}")


def run_all(count: int, start: Callable[[int], subprocess.CompletedProcess[str]]) -> list[Outcome]:
    """`start(i)` runs the cases from the i-th on, until one fails."""
    outcomes: list[Outcome] = []
    while len(outcomes) < count:
        done = start(len(outcomes))
        printed, *results = done.stdout.split(RESULT_MARK)
        for result in results:
            words, _, printed_next = result.partition("\n")
            outcomes.append(Outcome(printed, words))
            printed = printed_next
        if len(outcomes) < count:
            hung = -done.returncode in (signal.SIGALRM, signal.SIGPROF)
            outcomes.append(
                Outcome(error="it hangs" if hung else f"status {done.returncode}: {done.stderr.strip()[:500]}")
            )
    return outcomes


def common_outcome(by_tier: dict[str, Outcome]) -> Outcome:
    (first_tier, first), *others = by_tier.items()
    for tier, outcome in others:
        if outcome != first and not first.error:
            return Outcome(error=f"{tier} code differs from {first_tier} code: {outcome.error or 'another result'}")
    return first


def kernels(cases: list[Case]) -> str:
    return '#include "kernel.h"\n\n' + "\n".join(case.text for case in cases)


def program(cases: list[Case]) -> str:
    jobs = "".join(f"      {{(const void*){case.name}, {{{', '.join(map(str, case.launch))}}}}},\n" for case in cases)
    main = f"int main(int argc, char** argv) {{\n  return heddle::fuzz::run_jobs({{\n{jobs}  }}, argc, argv);\n}}\n"
    return f'#include "program.h"\n{kernels(cases)}\n{main}'


def run_in_runner(runner: Path, code: Path, cases: list[Case], how: list[str], workers: int) -> list[Outcome]:
    jobs = [f"{case.name} {' '.join(map(str, case.launch))} {each}\n" for case, each in zip(cases, how, strict=True)]
    environment = {**os.environ, "HEDDLE_CPU_THREADS": str(workers)}
    return run_all(
        len(cases),
        lambda first: subprocess.run(
            [runner, code], input="".join(jobs[first:]), env=environment, capture_output=True, text=True, check=False
        ),
    )


@dataclass(frozen=True)
class Reference:
    """The host's compiler, not optimising, and the coroutines of reference.cpp."""

    runner: Path
    compiler: str

    def run(self, cases: list[Case], folder: Path) -> list[Outcome]:
        text = kernels(cases)
        for case in cases:
            arguments = ", ".join(f"Argument{{values[{i}]}}" for i in range(case.parameters))
            text += f'extern "C" void {case.name}_thread(void** values) {{ {case.name}({arguments}); }}\n'
        command = [*shlex.split(self.compiler), "-std=c++17", "-O0", "-fwrapv", "-fno-rtti", "-fPIC", "-shared"]
        build(command, text, folder / "reference.cpp", folder / "reference.so")
        orders = ["backwards" if case.seed % 2 else "forwards" for case in cases]
        return run_in_runner(self.runner, folder / "reference.so", cases, orders, 1)


@dataclass(frozen=True)
class InProcess:
    """Heddle's front end once for the batch, and its kernel compiler and engine within the runner."""

    runner: Path
    nvcc: str
    debug: bool = False
    workers: int = 1
    only_tier: str | None = None

    @property
    def needs(self) -> Holds:
        return Holds.ON_CPU if self.debug else Holds.OPTIMISED_ON_CPU

    def variant(self, seed: int) -> str:
        """Most launches are specialised and leave the scheduler open, so most kernels do."""
        if self.debug:
            return "auto 0 debug"
        return f"{'coroutine' if seed % 7 == 0 else 'auto'} {seed % 3} {'generic' if seed % 5 == 0 else 'specialised'}"

    def tiers(self, seed: int) -> list[str]:
        """Mixed code costs two more compilations, and a kernel that is built for a debugger has one tier."""
        if self.debug or self.only_tier:
            return [self.only_tier or "tuned"]
        return ["tuned", "quick", *["mixed"] * (seed % 11 == 0)]

    def describe(self, seed: int) -> str:
        scheduler, isa, kind = self.variant(seed).split()
        return f"scheduler {scheduler}, instruction set {isa}, {kind}, workers {self.workers}"

    def run(self, cases: list[Case], folder: Path) -> list[Outcome]:
        command = [*shlex.split(self.nvcc), "-ptx", *["-G"] * self.debug]
        build(command, kernels(cases), folder / "kernels.cu", folder / "kernels.ptx")
        jobs = [case for case in cases for _ in self.tiers(case.seed)]
        variants = [f"{self.variant(case.seed)} {tier}" for case in cases for tier in self.tiers(case.seed)]
        outcomes = iter(run_in_runner(self.runner, folder / "kernels.ptx", jobs, variants, self.workers))
        return [common_outcome({tier: next(outcomes) for tier in self.tiers(case.seed)}) for case in cases]


@dataclass(frozen=True)
class WholeProgram:
    """Any nvcc, and whatever device its program runs on."""

    nvcc: str
    needs: Holds

    def describe(self, seed: int) -> str:
        return f"built by {self.nvcc}"

    def run(self, cases: list[Case], folder: Path) -> list[Outcome]:
        build(shlex.split(self.nvcc), program(cases), folder / "program.cu", folder / "program")
        return run_all(
            len(cases),
            lambda first: subprocess.run([folder / "program", str(first)], capture_output=True, text=True, check=False),
        )
