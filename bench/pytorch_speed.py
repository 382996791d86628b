#!/usr/bin/env python3
"""Times a transformer's training on "cuda" against "cpu", and Triton's kernels against its interpreter.

usage: scripts/fetch-python pytorch && build/bin/heddle exec -- .deps/pytorch/bin/python bench/pytorch_speed.py

Times are the process's CPU time on one thread, so that other load on the machine matters little.
"""

import functools
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["HEDDLE_CPU_THREADS"] = "1"
import torch
import triton
import triton.language as tl

WORDS = 256


def seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    torch.cuda.synchronize()
    return time.process_time() - start


def training_step(device: str, width: int, length: int) -> Callable[[], None]:
    nn = torch.nn
    layers = [nn.TransformerEncoderLayer(width, 4, 4 * width, dropout=0, batch_first=True) for _ in range(2)]
    model = nn.Sequential(nn.Embedding(WORDS, width), *layers, nn.Linear(width, WORDS)).to(device)
    optimizer, text = torch.optim.AdamW(model.parameters()), torch.randint(WORDS, (8, length + 1), device=device)

    def step() -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(text[:, :-1]).flatten(0, 1), text[:, 1:].flatten()).backward()
        optimizer.step()

    return step


def add(x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.tensor, block: tl.constexpr) -> None:
    i = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(out + i, tl.load(x + i, i < n) + tl.load(y + i, i < n), i < n)


def softmax(x: tl.tensor, out: tl.tensor, width: tl.constexpr) -> None:
    i = tl.program_id(0) * width + tl.arange(0, width)
    row = tl.load(x + i)
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(out + i, weights / tl.sum(weights, 0))


def product(a: tl.tensor, b: tl.tensor, out: tl.tensor, n: tl.tensor, tile: tl.constexpr) -> None:
    rows = tl.program_id(0) * tile + tl.arange(0, tile)[:, None]
    columns = tl.program_id(1) * tile + tl.arange(0, tile)[None, :]
    total, k = tl.zeros((tile, tile), tl.float32), tl.arange(0, 32)
    for base in range(0, n, 32):
        total += tl.dot(tl.load(a + rows * n + base + k[None, :]), tl.load(b + (base + k[:, None]) * n + columns))
    tl.store(out + rows * n + columns, total)


def time_training() -> None:
    for width, length in ((64, 32), (128, 64), (256, 128)):
        steps = [training_step(device, width, length) for device in ("cuda", "cpu")]
        rounds = [[seconds(step) for step in steps] for _ in range(9)][2:]
        cuda, cpu = map(statistics.median, zip(*rounds))
        print(f"width {width}, length {length}: cuda {cuda * 1e3:.1f} ms, cpu {cpu * 1e3:.1f} ms, {cuda / cpu:.2f}x")


def time_kernels(launches: int) -> dict[str, float]:
    x, y, out = torch.randn(3, 1024, 1024, device="cuda")
    calls: Any = [(add, (1024,), (x, y, out, x.numel(), 1024)), (softmax, (1024,), (x, out, 1024)),
                  (product, (8, 8), (x.half(), y.half(), out, 512, 64))]
    times = {}
    for kernel, grid, arguments in calls:
        launch = functools.partial(triton.jit(kernel)[grid], *arguments)
        times[kernel.__name__] = statistics.median(seconds(launch) for _ in range(launches))
    return times


def time_triton() -> None:
    settings = {**os.environ, "TRITON_INTERPRET": "1"}
    slow, fast = json.loads(subprocess.check_output([sys.executable, __file__], env=settings)), time_kernels(7)
    for name, time_taken in fast.items():
        print(f"{name}: Heddle {time_taken * 1e3:.2f} ms, interpreter {slow[name] * 1e3:.0f} ms")
    print(f"geometric mean: {statistics.geometric_mean(slow[name] / fast[name] for name in fast):.0f}x")


if "TRITON_INTERPRET" in os.environ:
    print(json.dumps(time_kernels(1)))
else:
    time_training()
    time_triton()
