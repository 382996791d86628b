"""Triton's kernels, among PyTorch's operators."""

import pytest
import torch
import triton
import triton.language as tl
from torch.testing import assert_close


@triton.jit
def product(a, b, c, K, M: tl.constexpr, STEP: tl.constexpr):
    i, k = tl.arange(0, M), tl.arange(0, STEP)
    total = tl.zeros((M, M), tl.float32)
    for base in range(0, K, STEP):
        total += tl.dot(tl.load(a + i[:, None] * K + base + k), tl.load(b + (base + k[:, None]) * M + i))
    tl.store(c + i[:, None] * M + i, total)


@triton.jit
def add_one(x, n, BLOCK: tl.constexpr):
    tl.static_assert(BLOCK >= 32)
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + i, tl.load(x + i, i < n) + 1, i < n)


@triton.jit
def sine(x):
    i = tl.arange(0, 32)
    tl.store(x + i, tl.sin(tl.load(x + i)))


def test_sine_of_large_angles():
    """Their reduction uses local memory."""
    x = torch.logspace(0, 30, 32, device="cuda")
    wanted = x.double().sin().float()
    sine[(1,)](x, num_warps=1)
    assert_close(x, wanted)


def test_product_on_tensor_cores():
    a, b = torch.randn(16, 64, device="cuda").half(), torch.randn(64, 16, device="cuda").half()
    c = torch.empty(16, 16, device="cuda")
    kernel = product[(1,)](a, b, c, 64, 16, 16, num_warps=1)
    assert "mma.sync" in kernel.asm["ptx"]
    assert_close(c, a.float() @ b.float(), rtol=1e-4, atol=1e-4)


def test_kernels_and_operators_take_turns_in_a_graph():
    x, graph = torch.zeros(100, device="cuda"), torch.cuda.CUDAGraph()
    add_one[(4,)](x, 100, 32)
    with torch.cuda.graph(graph):
        add_one[(4,)](x.mul_(3), 100, 32)
        x.neg_()
    graph.replay()
    graph.replay()
    assert x.tolist() == [11] * 100


def test_host_tensor_is_refused():
    with pytest.raises(ValueError, match="cpu tensor"):
        add_one[(4,)](torch.zeros(100), 100, 32)


def test_autotuning_takes_the_first_that_builds():
    configurations = [triton.Config({"BLOCK": size}) for size in (16, 32, 64)]
    tuned = triton.autotune(configurations, ["n"], restore_value=["x"])(add_one)
    for n in (100, 50):
        x = torch.zeros(n, device="cuda")
        tuned[lambda meta: (triton.cdiv(meta["n"], meta["BLOCK"]),)](x, n)
        assert tuned.best_config is configurations[1] and x.tolist() == [1] * n
