"""Where a CPU's kernel would give something else. The strides are those that an H200 gives."""

import pytest
import torch
from torch.cuda.jiterator import _create_jit_fn, _create_multi_output_jit_fn
from torch.testing import assert_close


def test_strides():
    x = torch.randn(5, 6, 7, device="cuda")
    assert torch.fft.rfft2(x, dim=(1, 2)).stride() == torch.fft.rfft2(x.to("meta"), dim=(1, 2)).stride()
    assert torch.fft.irfft(x, dim=1).stride() == (70, 1, 10)
    assert torch.linalg.svd(x[0]).Vh.is_contiguous()
    assert torch.nonzero_static(x, size=10).stride() == (1, 10)
    assert x.round().unique(dim=1).is_contiguous()
    assert_close(torch.fft.rfft2(x).cpu(), torch.fft.rfft2(x.cpu()))


def test_half_transforms_need_powers_of_two():
    with pytest.raises(RuntimeError, match="powers of two"):
        torch.fft.rfft(torch.ones(7, device="cuda").half())


def test_batch_norm_gives_its_statistics_in_evaluation():
    mean, variance = torch.tensor([[1.0, 2], [4, 16]], device="cuda")
    _, *used = torch.native_batch_norm(torch.ones(3, 2, device="cuda"), None, None, mean, variance, False, 0.1, 0.0)
    assert [x.tolist() for x in used] == [[1, 2], [0.5, 0.25]]


def test_types_that_a_cpu_lacks():
    flags = torch.tensor([[True, False, True], [False, True, True]], device="cuda")
    assert flags.trace().item() == 2 and flags.half().trace().item() == 2 and flags.median().item() is True
    assert torch.nn.functional.pad(flags, (1, 0), "reflect")[:, 0].tolist() == [False, True]
    assert torch.tensor([1j, float("nan"), 2], device="cuda").nansum().item() == 2 + 1j


@pytest.mark.parametrize("dtype", [torch.half, torch.complex64])
def test_jiterator(dtype):
    scaled_sum = _create_jit_fn("template <typename T> T f(T x, T y, T alpha) { return x + alpha * y; }", alpha=1.0)
    x, y = torch.arange(300, device="cuda").to(dtype).view(3, 100).T, torch.ones(3, device="cuda", dtype=torch.int32)
    assert_close(scaled_sum(x, y, alpha=2.0), x + 2, check_stride=True)


def test_jiterator_with_two_results():
    both = _create_multi_output_jit_fn("template <typename T> void f(T x, T& a, T& b) { a = -x; b = x * x; }", 2)
    assert [x.tolist() for x in both(torch.tensor([2, 3], device="cuda"))] == [[-2, -3], [4, 9]]
