"""PyTorch's operators on "cuda": results, and errors as a GPU gives them."""

import io
import threading

import pytest
import torch
from torch.testing import assert_close


def test_results_keep_their_strides():
    x = torch.randn(2, 3, 4, 5).contiguous(memory_format=torch.channels_last)
    y = x.cuda() * 2
    assert y.is_cuda and y.stride() == x.stride()
    assert_close(y.cpu(), x * 2)


def test_scalars_do_not_widen_a_tensor():
    x = torch.ones(3, device="cuda", dtype=torch.half)
    assert (x * 2.5).dtype == (x * torch.tensor(2.5, dtype=torch.double)).dtype == torch.half


def test_out_is_resized():
    x = torch.arange(6.0, device="cuda").view(2, 3)
    for out in (torch.empty(0, device="cuda"), torch.empty(100, device="cuda")[10:10]):
        assert torch.add(x, 1, out=out) is out
        assert out.tolist() == [[1, 2, 3], [4, 5, 6]]
    out = torch.empty(0, device="cuda", dtype=torch.half)
    assert torch.mm(x.half(), x.half().T, out=out).tolist() == [[5, 14], [14, 50]]


def test_overlap_is_refused():
    x = torch.arange(6.0, device="cuda")
    with pytest.raises(RuntimeError, match="single memory location"):
        x[1:].add_(x[:-1])


def test_lazy_clone_is_copied_on_write():
    x = torch.ones(4, device="cuda")
    y = x._lazy_clone().add_(1)
    assert (x.sum().item(), y.sum().item()) == (4, 8)


@pytest.mark.parametrize("non_blocking", [False, True])
def test_copies_convert_and_transpose(non_blocking):
    x = torch.randn(5, 7, dtype=torch.cfloat)
    y = torch.empty(7, 10, device="cuda", dtype=torch.cdouble)[:, ::2].copy_(x.T, non_blocking=non_blocking)
    back = y.T.to("cpu", torch.cfloat, non_blocking=non_blocking)
    torch.cuda.synchronize()
    assert_close(back, x)
    assert_close(x.conj().cuda().cpu(), x.conj())


def test_devices_do_not_mix():
    host, device = torch.ones(2, 2), torch.ones(2, 2, device="cuda")
    with pytest.raises(RuntimeError, match="at least two devices, cuda:0 and cpu!"):
        device + host
    with pytest.raises(RuntimeError, match="got mat2 is on cpu, different from other tensors on cuda:0"):
        device @ host
    for action in (lambda: host[device.long()], lambda: torch.cat([device, host]), lambda: host.add_(device),
                   lambda: torch._foreach_add([device], [host]), lambda: device + device.to(1),
                   lambda: torch.nn.functional.embedding(host.long(), device),
                   lambda: torch.conv1d(device, host[..., None])):
        with pytest.raises(RuntimeError, match="same device"):
            action()
    with pytest.raises(RuntimeError, match="Expected a 'cuda' device type for generator"):
        device.normal_(generator=torch.Generator())


def test_types_that_a_gpu_lacks():
    x = torch.ones(2, 2, device="cuda")
    with pytest.raises(NotImplementedError, match="not implemented for 'Long'"):
        x.long() @ x.long()
    with pytest.raises(RuntimeError, match="same dtype"):
        x.half() @ x
    with pytest.raises(RuntimeError, match="expected scalar type Half but found Float"):
        torch.layer_norm(x.half(), [2], x[0])
    with pytest.raises(NotImplementedError, match="Half"):
        torch.linalg.svd(x.half())


def test_forms_that_only_a_gpu_has():
    x = torch.randn(4, 4, device="cuda") + 5 * torch.eye(4, device="cuda")
    assert_close(torch.mm(x.half(), x.half(), out_dtype=torch.float32), x.half().float() @ x.half().float())
    normalized, mean, _ = torch.native_layer_norm(x.half(), [4], None, None, 1e-5)
    assert (normalized.dtype, mean.dtype) == (torch.half, torch.float)
    permutation, lower, upper = torch.linalg.lu(x.flip(0), pivot=False)
    assert permutation.numel() == 0
    assert_close(lower @ upper, x.flip(0), rtol=1e-3, atol=1e-3)
    assert torch.histc(torch.tensor([1, 2, 1], device="cuda"), 2).tolist() == [2, 1]


def test_missing_operator_is_named():
    with pytest.raises(NotImplementedError, match="aten::_cslt_compress"):
        torch._cslt_compress(torch.ones(64, 64, device="cuda"))


def test_random_numbers_follow_the_generator():
    torch.manual_seed(3)
    host, device = torch.get_rng_state(), torch.cuda.get_rng_state()
    x = torch.ones(10_000, device="cuda")
    first, second = torch.dropout(x, 0.25, True), torch.dropout(x, 0.25, True)
    torch.cuda.set_rng_state(device)
    assert torch.equal(first, torch.dropout(x, 0.25, True)) and not torch.equal(first, second)
    assert torch.equal(host, torch.get_rng_state())
    assert (first == 0).float().mean().item() == pytest.approx(0.25, abs=0.02)
    assert first.max().item() == pytest.approx(4 / 3)
    draws = [torch.randperm(50, device="cuda", generator=torch.Generator("cuda").manual_seed(n)) for n in (1, 1, 2)]
    assert draws[0].equal(draws[1]) and not draws[0].equal(draws[2])


def test_second_device():
    assert torch.cuda.device_count() == 2
    x = torch.arange(6.0, device="cuda:0").view(2, 3)
    y = x.T.to("cuda:1", torch.double) + 1
    assert y.device.index == 1 and torch.cuda.current_device() == 0
    assert x.copy_(y[:, 1]).tolist() == [[4, 5, 6]] * 2


def test_sparse_tensors():
    dense = torch.tensor([[0.0, 2], [3, 0]], device="cuda")
    for sparse in (dense.to_sparse(), dense.to_sparse_csr()):
        assert sparse.is_cuda
        assert_close((sparse + sparse).to_dense(), dense * 2)
        assert_close(sparse @ dense, dense @ dense)


def test_threads_share_a_stream():
    total = torch.zeros(50_000, device="cuda")
    threads = [threading.Thread(target=lambda: [total.add_(1) for _ in range(200)]) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert total.unique().tolist() == [600]


def test_saved_tensors_come_back_on_the_device():
    file = io.BytesIO()
    torch.save(torch.arange(4, device="cuda"), file)
    file.seek(0)
    loaded = torch.load(file)
    assert repr(loaded) == "tensor([0, 1, 2, 3], device='cuda:0')"
