"""Runs ./course, which is course.cu, under the stand-ins for NVIDIA's tools."""

import csv
import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path


def run(command, **environment):
    return subprocess.run(command.split(), capture_output=True, text=True, check=False, env=os.environ | environment)


class Tools(unittest.TestCase):
    def succeed(self, command):
        done = run(command)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("not NVIDIA's", done.stderr)
        return done

    def test_ncu(self):
        self.assertRegex(self.succeed("ncu --set full ./course slow").stdout, "`one_bank`: shared memory takes 32")
        conflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum"
        chosen = "-k regex:^one -s 1 -c 2"
        done = self.succeed(f"ncu {chosen} --csv --metrics {conflicts},gpu__time_duration ./course timed")
        rows = list(csv.DictReader(line for line in done.stdout.splitlines() if line.startswith('"')))
        self.assertEqual([(row["Kernel Name"], row["Source"]) for row in rows],
                         [("one_bank", "counted"), ("one_bank", "estimated")] * 2)
        self.assertEqual([row["Metric Value"] for row in rows[::2]], ["0", str(264 * 8 * 32 * 31)])
        self.assertIn(conflicts, run("ncu --query-metrics").stdout)

    def test_a_report_is_not_replaced_unasked(self):
        self.succeed("ncu -o kept.ncu-rep ./course fast")
        self.assertEqual(json.loads(Path("kept.json").read_text())["launches"][0]["kernel"], "one_bank")
        self.assertIn("`kept.html` exists", run("ncu -o kept ./course fast").stderr)
        self.succeed("ncu -f -o kept ./course fast")

    def test_nvprof(self):
        self.assertRegex(self.succeed("nvprof ./course timed").stderr, r"Estimated total.*\n(\S+ +){2}4 .*one_bank\n")
        trace = self.succeed("nvprof --print-gpu-trace ./course fast").stderr
        self.assertRegex(trace, r"\[memset\]\n.* 264 +256 .*one_bank")
        self.succeed("nvprof --metrics gst_efficiency --log-file log ./course fast")
        self.assertRegex(Path("log").read_text(), "gst_efficiency +% +100 ")

    def test_nsys(self):
        table = self.succeed("nsys profile --stats=true -t cuda -o run ./course slow").stdout
        self.assertIn("one_bank", table)
        self.assertEqual(self.succeed("nsys stats run.nsys-rep").stdout, table)
        self.assertIn("traceEvents", json.loads(Path("run.trace.json").read_text()))

    def test_compute_sanitizer(self):
        self.assertIn("SUMMARY: 0 errors", self.succeed("compute-sanitizer --tool racecheck ./course idle").stdout)
        done = run("compute-sanitizer --error-exitcode 7 ./course overrun")
        self.assertEqual(done.returncode, 7)
        self.assertRegex(done.stderr, r"`guarded` read past the end(.*\n)+.*course\.cu:\d+")
        self.assertRegex(done.stdout, r"ERROR SUMMARY: [12] error")

    @unittest.skipUnless(shutil.which("gdb"), "needs gdb")
    def test_cuda_gdb(self):
        Path("commands").write_text("help cuda\n")
        self.assertIn("cuda break", self.succeed("cuda-gdb -batch -x commands").stdout)

    def test_what_they_cannot_do_is_refused_by_name(self):
        for command, message in {
            "ncu --import a.ncu-rep": "does not support `--import`",
            "ncu --metrics sm__pipe_xu_cycles ./course timed": "cannot give the metric `sm__pipe_xu_cycles`",
            "ncu --frobnicate ./course timed": "has no flag `--frobnicate`",
            "ncu -c few ./course timed": "takes a number",
            "ncu -k regex:( ./course timed": "not a regular expression",
            "ncu ./missing": "no program `./missing`",
            "nvprof --events branch ./course timed": "does not support `--events`",
            "nsys launch ./course timed": "does not support `launch`",
            "nsys profile -c cudaProfilerApi ./course timed": "does not support `-c`",
            "compute-sanitizer --tool ouija ./course timed": "choose from memcheck",
            "cuda-gdb --cuda-use-lockfile=0 ./course": "`--cuda-use-lockfile=0` is not supported",
        }.items():
            done = run(command)
            self.assertTrue(done.returncode and not done.stdout and message in done.stderr, (command, done))

    def test_where_there_is_a_gpu_nvidias_take_over(self):
        gpu = {"HEDDLE_DEVICE": "gpu", "HEDDLE_GPU_DRIVER": os.environ["STAND_IN_DRIVER"],
               "PATH": f"{Path(shutil.which('heddle')).parent}:{Path('theirs').absolute()}:{os.environ['PATH']}"}
        Path("theirs").mkdir()
        for tool in ("ncu", "nsys", "nvprof", "compute-sanitizer", "cuda-gdb"):
            Path("theirs", tool).write_text('#!/bin/sh\necho theirs "$@"\nexit 5\n')
            Path("theirs", tool).chmod(0o755)
            done = run(f"{tool} --import x", **gpu)
            self.assertEqual((done.returncode, done.stdout), (5, "theirs --import x\n"), (tool, done.stderr))
            self.assertNotIn("theirs", run(f"{tool} --import x", **gpu | {"HEDDLE_DEVICE": "cpu"}).stdout)


unittest.main()
