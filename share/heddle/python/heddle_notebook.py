"""The `%%cuda` cell for IPython and Jupyter: `%load_ext heddle_notebook`.

It is no part of the `heddle` package, since importing that changes which CUDA the notebook's own process uses.
"""

from __future__ import annotations

import argparse
import codecs
import html
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NoReturn

from IPython.core.error import UsageError
from IPython.display import publish_display_data

FRAME = '<iframe title="Heddle profile" sandbox="allow-scripts" style="width:100%;height:720px;border:0" srcdoc="{}">'


class CellError(Exception):
    """Stops "Run all" at a cell that does not build, or that fails. What went wrong has been printed."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; try `%%cuda?`")


def _parse(line: str) -> tuple[argparse.Namespace, list[str], list[str]]:
    """The cell's options, nvcc's flags, and the program's arguments."""
    parser = _Parser(prog="%%cuda", add_help=False, allow_abbrev=False)
    for switch in ("--no-check", "--no-profile", "--gpu-time"):
        parser.add_argument(switch, action="store_true")
    for option in ("--name", "--compare", "--gpu", "--sample"):
        parser.add_argument(option)
    try:
        words = shlex.split(line)
    except ValueError as error:
        parser.error(str(error))
    end = words.index("--") if "--" in words else len(words)
    options, flags = parser.parse_known_args(words[:end])
    if options.no_profile and (options.gpu_time or options.compare or options.gpu or options.sample):
        parser.error("--gpu, --gpu-time, --sample and --compare need the profile")
    if not all(name.replace("-", "_").isidentifier() for name in (options.name, options.compare) if name is not None):
        parser.error("a name has only letters, digits, `_` and `-`")
    return options, flags, words[end:]


def _find_heddle() -> str:
    own = Path(os.path.abspath(__file__)).parent / "../../.."
    homes = [os.path.normpath(own), *filter(None, [os.environ.get("HEDDLE_HOME")])]
    folders = [os.path.join(home, "bin") for home in homes] + os.get_exec_path()
    program = shutil.which("heddle", path=os.pathsep.join(folders))
    if not program:
        raise UsageError("cannot find Heddle; put `heddle` on PATH, or set HEDDLE_HOME to the folder with bin/heddle")
    return program


def _run(command: list[str]) -> int:
    """Shows the output as it comes. A notebook sees only what goes through `sys.stdout`."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          bufsize=0, start_new_session=True) as process:
        assert process.stdout
        try:
            while piece := process.stdout.read(4096):
                print(decoder.decode(piece), end="", flush=True)
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    return process.returncode


class CudaCells:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="heddle-notebook-")

    def cuda(self, line: str, cell: str) -> None:
        """Builds the cell as a CUDA program, runs it under the profiler, and then again under the checker.

        %%cuda [options] [nvcc flags] [-- the program's arguments]

          --name NAME      keep the profile under this name
          --compare NAME   show what has changed since the profile of that name
          --gpu NAME       the GPU that the estimates are for
          --gpu-time       make events and clock64 follow the estimate
          --sample BLOCKS  count only about so many blocks of each launch
          --no-check       do not run it again to look for bugs
          --no-profile     run it at full speed, on a GPU if there is one
        """
        options, flags, arguments = _parse(line)
        heddle = _find_heddle()
        source = Path(self._folder.name, f"{options.name or 'cell'}.cu")
        source.write_text("\n" + cell, encoding="utf-8")  # So that lines have the numbers that they have in the cell.
        program = [*flags, f"-I{Path.cwd()}", str(source), *arguments]
        page = source.with_suffix(".html")
        page.unlink(missing_ok=True)

        status = _run([heddle, *(["run"] if options.no_profile else self._profiling(options, source)), *program])
        has_bugs = False
        if not options.no_check and (page.exists() or options.no_profile):
            has_bugs = self._check(heddle, program, source.with_suffix(".sarif"))
        if page.exists():
            summary = source.with_suffix(".txt").read_text(encoding="utf-8")
            frame = FRAME.format(html.escape(page.read_text(encoding="utf-8"))) + "</iframe>"
            publish_display_data({"text/plain": summary, "text/html": frame})
        if status or has_bugs:
            raise CellError("the checker found a bug" if has_bugs else f"the cell ended with status {status}")

    def _profiling(self, options: argparse.Namespace, source: Path) -> list[str]:
        words = ["profile", *["--gpu-time"] * options.gpu_time]
        for option, suffix in {"--html": ".html", "--json": ".json", "--summary": ".txt"}.items():
            words += [option, str(source.with_suffix(suffix))]
        for option, value in {"--gpu": options.gpu, "--sample": options.sample}.items():
            words += [option, value] if value else []
        if options.compare:
            baseline = source.with_name(f"{options.compare}.json")
            if not baseline.exists():
                raise UsageError(f"no cell has run with `--name {options.compare}`")
            words += ["--compare", str(baseline)]
        return words

    @staticmethod
    def _check(heddle: str, program: list[str], report: Path) -> bool:
        """The program's own output has been shown once already."""
        report.unlink(missing_ok=True)
        checked = subprocess.run([heddle, "check", "--sarif", str(report), *program], stdin=subprocess.DEVNULL,
                                 stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
        if not report.exists():  # It does not build, or makes no call of CUDA.
            return False
        results = json.loads(report.read_bytes())["runs"][0]["results"]
        levels = {result["level"] for result in results if "suppressions" not in result}
        if levels:
            print(checked.stderr.decode(errors="replace"), end="", file=sys.stderr, flush=True)
        else:
            print("heddle check: no findings")
        return "error" in levels


def load_ipython_extension(shell: Any) -> None:
    shell.register_magic_function(CudaCells().cuda, "cell", "cuda")
