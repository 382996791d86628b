"""Checks the estimates, and what builds on them, for ./course, which is course.cu built with --profile-kernels."""

import json
import os
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(__file__).with_name("course.cu").read_text().splitlines()
CONFLICT = next(number for number, text in enumerate(SOURCE, 1) if "line: conflict" in text)


def profile(scene, *options, saved="report.json", **environment):
    command = ["heddle", "profile", "--json", saved, *options, "./course", "--", scene]
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | environment)
    return done, json.loads(Path(saved).read_text()) if done.returncode in (0, 3) else None


def times(report):
    return [launch["estimated_microseconds"] for launch in report["launches"]]


class Bounds(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.done, cls.report = profile("bounds")
        cls.launches = {launch["kernel"]: launch for launch in cls.report["launches"]}

    def test_each_kernel_has_its_bound(self):
        self.assertEqual(
            {name: launch["estimate"]["bound"] for name, launch in self.launches.items()},
            {"stream": "dram", "spread": "l2", "one_bank": "shared-memory", "doubles": "fp64", "one_total": "atomics",
             "chase": "latency", "lonely": "too-few-blocks", "idle": "launch"},
        )

    def test_the_caches_decide_the_traffic(self):
        stream, spread = self.launches["stream"]["estimate"], self.launches["spread"]["estimate"]
        self.assertEqual((stream["l2_read_bytes"], stream["l2_write_bytes"]), (1 << 24, 1 << 24))
        self.assertAlmostEqual(stream["dram_read_bytes"] / (1 << 24), 1, delta=0.05)
        self.assertEqual((spread["l2_write_bytes"], spread["dram_write_bytes"]), (32 << 20, 0))

    def test_advice_comes_by_its_gain(self):
        findings = self.report["findings"]
        gains = [finding["estimated_gain_microseconds"] for finding in findings]
        self.assertEqual(gains, sorted(gains, reverse=True))
        first = {finding["kernel"]: finding["kind"] for finding in reversed(findings)}
        self.assertLessEqual(
            {"spread": "uncoalesced-store", "one_bank": "bank-conflict", "doubles": "double-precision",
             "one_total": "atomic-contention", "chase": "memory-latency", "lonely": "too-few-blocks"}.items(),
            first.items(),
        )
        self.assertNotIn("stream", first)

    def test_lines_share_the_time_out(self):
        launch = self.launches["one_bank"]
        lines = {line["line"]: line["estimated_microseconds"] for line in launch["lines"]}
        self.assertAlmostEqual(sum(lines.values()) / launch["estimated_microseconds"], 1, 2)
        self.assertAlmostEqual(lines[CONFLICT] / launch["estimated_microseconds"], 0.5, delta=0.05)

    def test_it_is_called_an_estimate(self):
        self.assertRegex(" ".join(self.done.stderr.split()), r"Times are estimates.*H100.*factor of 1\.\d")

    def test_workers_and_schedulers_do_not_matter(self):
        _, other = profile("bounds", HEDDLE_CPU_THREADS="3")
        for ours, theirs in zip(times(self.report), times(other), strict=True):
            self.assertAlmostEqual(ours / theirs, 1, delta=0.02)
        self.assertEqual(times(profile("slow")[1]), times(profile("slow", HEDDLE_CPU_SCHEDULER="coroutine")[1]))

    def test_another_gpu_has_its_own_rates(self):
        done, small = profile("bounds", "--gpu", "T4")
        ratios = {launch["kernel"]: time / self.launches[launch["kernel"]]["estimated_microseconds"]
                  for launch, time in zip(small["launches"], times(small), strict=True)}
        self.assertTrue(6 < ratios["stream"] < 20 and ratios["doubles"] > 50, ratios)
        self.assertIn("not been checked on the T4", " ".join(done.stderr.split()))


class Comparisons(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        for scene in ("slow", "fast"):
            profile(scene, saved=f"{scene}.json")

    def test_a_gain(self):
        done, report = profile("fast", "--compare", "slow.json", "--max-slowdown", "0")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"`one_bank`: .* -> .*, [\d.]+ times as fast\n(.*\n)*  fixed +bank-conflict")
        self.assertEqual(report["comparison"]["kernels"][0]["fixed"], ["bank-conflict"])

    def test_a_regression_fails(self):
        done, _ = profile("slow", "--compare", "fast.json", "--max-slowdown", "5%")
        self.assertEqual(done.returncode, 3)
        self.assertRegex(done.stderr, "error: kernel `one_bank` has gone from .* more than 5% slower")
        self.assertEqual(profile("slow", "--compare", "fast.json")[0].returncode, 0)
        self.assertEqual(profile("slow", "--compare", "slow.json", "--max-slowdown", "0")[0].returncode, 0)

    def test_a_new_name_does_not_hide_a_regression(self):
        done, _ = profile("renamed", "--compare", "fast.json", "--max-slowdown", "5")
        self.assertEqual(done.returncode, 3)
        self.assertIn("`lonely` (was `one_bank`)", done.stderr)

    def test_no_launch_is_no_gain(self):
        done, _ = profile("nothing", "--compare", "fast.json", "--max-slowdown", "5")
        self.assertEqual(done.returncode, 3)
        self.assertIn("no kernel was launched", done.stderr)

    def test_the_baseline_may_be_saved_with_a_bom_and_be_replaced(self):
        Path("own name.json").write_bytes(b"\xef\xbb\xbf" + Path("slow.json").read_bytes().replace(b"\n", b"\r\n"))
        _, report = profile("fast", "--compare", "own name.json", saved="own name.json")
        self.assertIn("fast", report["comparison"]["program"]["verdict"])

    def test_bad_input_is_refused_before_anything_runs(self):
        slow = Path("slow.json").read_text()
        for name, text in {"cut": slow[:200], "list": "[]", "later": '{"version": 2}',
                           "odd": slow.replace('"count"', '"number"')}.items():
            Path(name).write_text(text)
        for options, message in {
            "--compare cut": "`cut` is not a report",
            "--compare list": "`list` is not a report",
            "--compare odd": "'count' not found",
            "--compare later": "a later release",
            "--compare missing": "No such file",
            "--max-slowdown 5": "needs `--compare FILE`",
            "--compare slow.json --max-slowdown much": "takes a percentage",
            "--require occupancy=1": "`--require` takes flops",
            "--sample 0": "takes a number of blocks",
        }.items():
            done, _ = profile("timed", *options.split())
            self.assertEqual((done.returncode, done.stdout), (1, ""), options)
            self.assertIn(message, done.stderr)


class Grading(unittest.TestCase):
    def test_an_empty_kernel_keeps_limits_but_does_no_work(self):
        limit, work = ("--max", "estimated_microseconds=10"), ("--require", f"global_store_bytes={264 * 256 * 4}")
        done, _ = profile("idle", *limit)
        self.assertEqual(done.returncode, 0)
        self.assertIn("`idle` keeps its limits, but writes nothing", done.stderr)
        done, _ = profile("idle", *limit, *work)
        self.assertEqual(done.returncode, 3)
        self.assertIn("global_store_bytes 0 in all, and 270336 is required", done.stderr)
        self.assertEqual(profile("fast", *limit, *work)[0].returncode, 0)
        self.assertEqual(profile("slow", *limit, *work)[0].returncode, 3)


class Clocks(unittest.TestCase):
    def test_events_and_clock64_follow_the_estimate(self):
        done, report = profile("timed", "--gpu-time")
        (fast, fast_cycles), (slow, slow_cycles) = (map(float, line.split()) for line in done.stdout.splitlines())
        self.assertAlmostEqual(fast, sum(times(report)[0:2]), 2)
        self.assertAlmostEqual(slow, sum(times(report)[3:5]), 2)
        self.assertGreater(slow, 3 * fast)
        self.assertTrue(256 < fast_cycles < slow_cycles / 2 and slow_cycles > 256 * 32, done.stdout)
        self.assertNotIn("events time kernels on this CPU", done.stderr)

    def test_otherwise_the_program_is_told_once(self):
        def told(**environment):
            done = subprocess.run(["./course", "timed"], capture_output=True, check=True, env=os.environ | environment)
            return done.stderr.count(b"events time kernels on this CPU")

        self.assertEqual((told(HEDDLE_QUIET="0"), told(HEDDLE_QUIET="1")), (1, 0))


class Sampling(unittest.TestCase):
    def test_every_block_runs_and_some_are_counted(self):
        (whole_run, whole), (sampled_run, sampled) = profile("large"), profile("large", "--sample", "256")
        self.assertEqual((whole_run.stdout, sampled_run.stdout), ("2 0\n", "2 0\n"))
        whole, sampled = whole["launches"][0], sampled["launches"][0]
        self.assertEqual(whole["estimate"]["counted_fraction"], 1)
        self.assertLess(sampled["estimate"]["counted_fraction"], 0.02)
        self.assertAlmostEqual(sampled["counters"]["global_load_bytes"] / whole["counters"]["global_load_bytes"], 1, 3)
        self.assertAlmostEqual(sampled["estimated_microseconds"] / whole["estimated_microseconds"], 1, delta=0.1)
        self.assertIn("scaled up from", sampled_run.stderr)


unittest.main()
