import torch
import triton
import triton.language as tl


@triton.jit
def doubles(values, out, count, BLOCK: tl.constexpr, MASKED: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    twice = 2 * tl.load(values + offsets, mask=offsets < count)
    tl.store(out + offsets, twice, mask=offsets < count if MASKED else None)


@triton.jit
def sums(values, total, BLOCK: tl.constexpr):
    part = tl.sum(tl.load(values + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)))
    tl.store(total, part)


def test_sound():
    values = torch.arange(200.0, device="cuda")
    out = torch.empty_like(values)
    doubles[(2,)](values, out, 200, 128, True)
    assert torch.equal(out, 2 * values)


def test_overrun():
    values = torch.arange(200.0, device="cuda")
    doubles[(2,)](values, torch.empty_like(values), 200, 128, False)


def test_race():
    sums[(2,)](torch.arange(256.0, device="cuda"), torch.zeros(1, device="cuda"), 128)
