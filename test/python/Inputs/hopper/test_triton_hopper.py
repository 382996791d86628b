"""Triton's kernels for compute capability 9.0: tensor descriptors, `wgmma`, specialised warps and clusters."""

import pytest
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

M, N, K, TILE, STEP = 136, 80, 160, 64, 64  # No tile divides its side.
triton.set_allocator(lambda size, alignment, stream: torch.empty(size, dtype=torch.int8, device="cuda"))


@triton.jit
def product(a, b, c, K, ROWS: tl.constexpr, TILE: tl.constexpr, STEP: tl.constexpr, SPECIALISED: tl.constexpr = False):
    row, column = tl.program_id(0) * ROWS, tl.program_id(1) * TILE
    total = tl.zeros((ROWS, TILE), tl.float32)
    for step in tl.range(tl.cdiv(K, STEP), warp_specialize=SPECIALISED):
        total = tl.dot(a.load([row, step * STEP]), b.load([column, step * STEP]).T, total)
    c.store([row, column], total)


@triton.jit
def specialised_product(a, b, c, M, N, K, ROWS: tl.constexpr, TILE: tl.constexpr, STEP: tl.constexpr):
    """Triton can share a tile out among warps only if the kernel makes its own descriptors."""
    a = tl.make_tensor_descriptor(a, [M, K], [K, 1], [ROWS, STEP])
    b = tl.make_tensor_descriptor(b, [N, K], [K, 1], [TILE, STEP])
    c = tl.make_tensor_descriptor(c, [M, N], [N, 1], [ROWS, TILE])
    product(a, b, c, K, ROWS, TILE, STEP, True)


@triton.jit
def add_tiles(x, total, rows, columns, TILE: tl.constexpr):
    source = tl.make_tensor_descriptor(x, [rows, columns], [columns, 1], [TILE, TILE])
    target = tl.make_tensor_descriptor(total, [TILE, columns], [columns, 1], [TILE, TILE])
    target.atomic_add([0, TILE], source.load([tl.program_id(0) * TILE, TILE]))


def small_integers(*shape):
    return torch.randint(-3, 4, shape, generator=torch.Generator().manual_seed(sum(shape))).float()


def check(kernel, sign, a, b, c):
    for text in ("wgmma.mma_async", "cp.async.bulk.tensor", sign):
        assert text in kernel.asm["ptx"]
    assert torch.equal(c.cpu(), a @ b.T)


@pytest.mark.parametrize(
    ("dtype", "rows", "blocks", "sign"),
    [(torch.float8_e4m3fn, 64, 1, ".e4m3.e4m3"), (torch.float16, 128, 2, "cluster_ctarank")],
)
def test_product(dtype, rows, blocks, sign):
    a, b, c = small_integers(M, K), small_integers(N, K), torch.empty(M, N, device="cuda")
    tiles = [(a.to(dtype).cuda(), [rows, STEP]), (b.to(dtype).cuda(), [TILE, STEP]), (c, [rows, TILE])]
    descriptors = [TensorDescriptor.from_tensor(*tile) for tile in tiles]
    grid = triton.cdiv(M, rows), triton.cdiv(N, TILE)
    check(product[grid](*descriptors, K, rows, TILE, STEP, num_stages=2, num_ctas=blocks), sign, a, b, c)


def test_specialised_warps():
    a, b, c = small_integers(M, K), small_integers(N, K), torch.empty(M, N, device="cuda")
    operands = a.bfloat16().cuda(), b.bfloat16().cuda(), c
    check(specialised_product[(2, 2)](*operands, M, N, K, 128, TILE, STEP, num_stages=2), "setmaxnreg", a, b, c)


def test_reduction_through_a_descriptor():
    x, total = small_integers(64, 24), torch.zeros(16, 24, device="cuda")
    kernel = add_tiles[(4,)](x.cuda(), total, 64, 24, 16)
    assert "tensormap.replace" in kernel.asm["ptx"]
    expected = x.view(4, 16, 24).sum(0)
    expected[:, :16] = 0
    assert torch.equal(total.cpu(), expected)
