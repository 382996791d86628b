"""Checks what `heddle profile` reports of ./scenes, which is scenes.cu built with --profile-kernels."""

import json
import os
import pty
import re
import signal
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(__file__).with_name("scenes.cu").read_text().splitlines()
LINES = {found[1]: number for number, text in enumerate(SOURCE, 1) if (found := re.search(r"// line: (\w+)", text))}


def heddle(*arguments):
    return subprocess.run(["heddle", "profile", *arguments], capture_output=True, text=True, timeout=300, check=False)


def profile(scene, *options):
    done = heddle("--json", "report.json", *options, "./scenes", "--", scene)
    return done, json.loads(Path("report.json").read_text())


def counters_at(launch, mark):
    return next(line["counters"] for line in launch["lines"] if line["line"] == LINES[mark])


class Counts(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.done, cls.report = profile("counts", "--gpu", "t4", "--registers", "roomy:200")
        cls.launches = {launch["kernel"]: launch for launch in cls.report["launches"]}

    def test_the_program_keeps_its_output(self):
        self.assertEqual((self.done.returncode, self.done.stdout), (0, "cudaSuccess\n"))
        self.assertEqual((self.report["version"], self.report["gpu"]), (1, "T4"))

    def test_lines(self):
        mixed = self.launches["mixed"]
        self.assertEqual(counters_at(mixed, "branch")["divergent_branches"], 2)
        self.assertEqual(counters_at(mixed, "double")["flops_fp64"], 13 * 2)
        self.assertEqual(counters_at(mixed, "barrier")["barriers"], 2)
        self.assertEqual(counters_at(mixed, "loop")["flops_fp32"], 50 * 10 * 2)
        self.assertNotIn("divergent_branches", counters_at(mixed, "loop"))
        atomic = counters_at(mixed, "atomic")
        self.assertEqual((atomic["atomics"], atomic["global_atomic_collisions"]), (50, 48))
        self.assertEqual(mixed["counters"]["global_store_bytes"], 50 * 4 + 13 * 8)
        self.assertEqual(next(line for line in mixed["lines"] if line["line"] == LINES["atomic"])["active_lanes"], 25)

    def test_lines_add_up_to_their_launch(self):
        for launch in self.report["launches"]:
            for name, total in launch["counters"].items():
                self.assertEqual(sum(line["counters"].get(name, 0) for line in launch["lines"]), total)

    def test_library_code_counts_at_the_line_that_calls_it(self):
        self.assertEqual(counters_at(self.launches["in_library"], "library")["global_store_bytes"], 32 * 8)

    def test_occupancy(self):
        mixed, roomy = self.launches["mixed"]["occupancy"], self.launches["roomy"]["occupancy"]
        self.assertEqual((mixed["idle_lanes_per_block"], mixed["blocks_per_sm"], mixed["fraction"]), (14, 16, 1))
        self.assertEqual((mixed["registers_estimated"], roomy["registers_estimated"]), (True, False))
        self.assertEqual(roomy["blocks_allowed_by"], {"warps": 32, "blocks": 16, "registers": 8, "shared_memory": 0})

    def test_findings(self):
        found = [(finding["kind"], finding["kernel"]) for finding in self.report["findings"]]
        self.assertEqual(found[0], ("does-not-fit", "roomy"))
        for kind in ("partial-warp", "atomic-contention"):
            self.assertIn((kind, "mixed"), found)
        self.assertNotIn("indirect", [kernel for _, kernel in found])

    def test_schedulers(self):
        self.assertEqual(self.launches["recursive"]["cpu"]["scheduler"], "coroutine")
        self.assertIn("recurs", self.launches["recursive"]["cpu"]["reason"])
        cpu = self.launches["indirect"]["cpu"]
        self.assertEqual((cpu["scheduler"], cpu["scatters"]), ("simd", []))
        self.assertEqual([gather["line"] for gather in cpu["gathers"]], [LINES["gather"]] * (cpu["lanes"] > 1))


class Runs(unittest.TestCase):
    def test_timeline(self):
        profile("streams", "--trace", "trace.json")
        events = json.loads(Path("trace.json").read_text())["traceEvents"]
        spans = {e["name"]: (e["ts"], e["ts"] + e["dur"]) for e in events if e["ph"] == "X" and e["pid"] == 1}
        self.assertLess(spans["strided"][1], spans["copy to device"][1], "another stream overlaps")
        self.assertAlmostEqual(spans["indirect"][0], spans["copy to device"][1], 2, "an event orders")
        self.assertAlmostEqual(spans["copy to host"][0], spans["indirect"][1], 2, "the default stream waits")
        self.assertEqual(len([e for e in events if e["ph"] == "X" and e["pid"] == 2]), 4)

    def test_many_launches_are_summed(self):
        done, report = profile("many", "--html", "page.html", "--trace", "trace.json")
        self.assertIn("100,000 launches of 1 kernel", done.stderr)
        self.assertEqual(sum(launch["count"] for launch in report["launches"]), 100000)
        stored = sum(launch["counters"]["global_store_bytes"] for launch in report["launches"])
        self.assertEqual(stored, sum(4 * (1 + i % 256) for i in range(100000)))
        for name, most in {"report.json": 500_000, "page.html": 1_000_000, "trace.json": 3_000_000}.items():
            self.assertLess(os.path.getsize(name), most, name)

    def test_a_failing_program_keeps_its_status_and_its_profile(self):
        done, report = profile("abort")
        self.assertEqual((done.returncode, len(report["launches"])), (128 + signal.SIGABRT, 2))
        done, report = profile("fault")
        self.assertEqual((done.returncode, report["launches"][0]["faults"]), (9, 1))
        self.assertIn("stopped early", done.stderr)

    def test_a_terminal_shows_progress_and_an_interrupt_still_reports(self):
        ours, theirs = pty.openpty()
        command = ["heddle", "profile", "./scenes", "--", "forever"]
        restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        with subprocess.Popen(command, stderr=theirs, start_new_session=True, preexec_fn=restore) as running:  # noqa: PLW1509
            os.close(theirs)
            with open(ours) as terminal:
                try:
                    progress = terminal.readline()
                finally:
                    os.killpg(running.pid, signal.SIGINT)
                self.assertRegex(progress, r"profiling for \d+ s: launch \d+, `strided`")
                self.assertTrue(any("launches of 1 kernel" in line for line in terminal))
                running.wait()

    def test_processes_of_a_script_are_put_together(self):
        done = heddle("--json", "-", "sh", "--", "-c", "./scenes strides >&2; ./scenes strides >&2")
        self.assertIn("4 launches of 1 kernel", done.stderr)
        self.assertEqual(len(json.loads(done.stdout)["launches"]), 4)

    def test_limits(self):
        self.assertEqual(
            profile("strides", "--max", "sectors_per_request=32", "--min=active_lanes=32")[0].returncode, 0
        )
        done, _ = profile("strides", "--max", "strided:sectors_per_request=31")
        self.assertEqual(done.returncode, 3)
        self.assertRegex(done.stderr, f"sectors_per_request 32, above the limit of 31.*scenes.cu:{LINES['strided']}")
        self.assertEqual(profile("strides", "--min", "occupancy=0.75")[0].returncode, 3)
        done, _ = profile("strides", "--max", "misspelt:atomics=0")
        self.assertEqual(done.returncode, 3)
        self.assertIn("no kernel `misspelt` was launched; the program launched strided", done.stderr)
        self.assertEqual(profile("nothing", "--max", "atomics=0")[0].returncode, 3)

    def test_bad_input_is_refused_before_anything_runs(self):
        for options, message in {
            "--gpu V100": "choose one of T4, RTX 3060",
            "--max speed=1": "unknown metric `speed`",
            "--max atomics": "is not a limit",
            "--min occupancy=50": "from 0 to 1",
            "--registers 256": "from 1 to 255",
            "--json --html a": "`--json` needs a value",
            "--html kernel.cu": "over the source file",
            "--html scenes": "over the program",
            "--html missing/page.html": "No such file",
            "--html a --json a": "cannot both go",
        }.items():
            done = heddle(*options.split(), "./scenes", "--", "strides")
            self.assertEqual((done.returncode, done.stdout), (1, ""), options)
            self.assertIn(message, done.stderr)
        self.assertIn("--profile-kernels", heddle("true").stderr)


unittest.main()
