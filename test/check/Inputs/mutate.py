"""Makes every mutant of the correct kernels in mutation_kernels.cu, and counts those reported at the right line.

The operators are mechanical: drop a line that only synchronises, drop a line that only initialises, or move one bound
of an `if` or a `for` by one. What each mutation does is model-labelled in the source, beside it: `-> A B` names the
lines, tagged `A` and `B`, whose accesses it makes undefined, and `-> defined` says that it makes none so.

All mutants are built as one program, and each runs in a process of its own.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from expect import findings

HERE = Path(__file__).resolve().parent
SHIFTS = {" < ": " <= ", " >= ": " > ", " > ": " >= "}
KINDS = {"barrier": {"race"}, "bound": {"out-of-bounds", "uninitialized", "race"}, "initialisation": {"uninitialized"}}
REQUIRED_SHARE = 0.95


def mutations(code):
    if re.fullmatch(r"\s*(__syncthreads|__syncwarp|__threadfence)\(\);\s*", code):
        yield "barrier", ""
    elif re.search(r"\.(clear|fill)\(|(\]|count|total) = 0;", code):
        yield "initialisation", ""
    elif re.match(r"\s*(if|for) \(", code):
        for bound in re.finditer("|".join(SHIFTS), code):
            yield "bound", code[: bound.start()] + SHIFTS[bound[0]] + code[bound.end() :]


def variants(section):
    """The operator, the lines that it makes undefined, and the text. The first is the original."""
    lines = section.splitlines()
    comments = [line.partition("//")[2].partition("->") for line in lines]
    tags = {tag: number for number, comment in enumerate(comments, 1) for tag in re.findall(r"\b[A-Z]\b", comment[0])}
    yield "none", set(), section
    for index, line in enumerate(lines):
        for operator, mutated in mutations(line.partition("//")[0]):
            outcome = comments[index][2].split()
            assert outcome, f"no label for: {line}"
            text = "\n".join([*lines[:index], mutated, *lines[index + 1 :]])
            yield operator, {tags[tag] for tag in outcome if tag != "defined"}, text


def main():
    prelude, *sections = re.split(r"^// ----.*\n", (HERE / "mutation_kernels.cu").read_text(), flags=re.MULTILINE)
    programs = [variant for section in sections for variant in variants(section)]
    source = prelude
    for index, (_, _, text) in enumerate(programs):
        source += f'namespace m{index} {{\n#line 1 "mutant.cu"\n{text}\n}}\n'
    runs = ", ".join(f"m{index}::run" for index in range(len(programs)))
    source += f"int main(int, char** argv) {{ void (*runs[])() = {{{runs}}}; runs[atoi(argv[1])](); }}\n"

    undefined, reported, false_alarms = Counter(), Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "mutants"
        program.with_suffix(".cu").write_text(source)
        subprocess.run(["heddle-nvcc", "--check", f"-I{HERE}", f"{program}.cu", "-o", program], check=True)
        for index, (operator, lines, text) in enumerate(programs):
            _, output, found = findings([str(program), str(index)])
            is_right = any(line in lines and kind in KINDS[operator] for _, line, kind in found) if lines else not found
            undefined[operator] += bool(lines)
            reported[operator] += bool(lines) and is_right
            false_alarms += not lines and not is_right
            if not is_right:
                print(f"{operator}: expected lines {sorted(lines)}, found {found}\n{text}\n{output}")

    for operator in KINDS:
        print(f"{operator}: {reported[operator]} of {undefined[operator]}")
    print(f"{reported.total()} of {undefined.total()} undefined mutants are reported at the right line")
    print(f"{false_alarms} of {len(programs) - undefined.total()} defined programs are reported")
    return false_alarms > 0 or reported.total() < REQUIRED_SHARE * undefined.total()


if __name__ == "__main__":
    sys.exit(main())
