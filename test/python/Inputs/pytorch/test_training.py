"""Layers and optimisers that take another route on a GPU give the CPU's results."""

import copy

import pytest
import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention
from torch.testing import assert_close
from torch.utils._pytree import tree_leaves

FLASH, EFFICIENT, CUDNN = SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.CUDNN_ATTENTION


def with_gradients(function, inputs, parameters=()):
    inputs = [x.detach().requires_grad_() for x in inputs]
    results = tree_leaves(function(*inputs))
    loss = sum((y.float() * torch.linspace(-1, 1, y.numel()).view(y.shape).to(y.device)).sum() for y in results)
    return [x.detach().float().cpu() for x in (*results, *torch.autograd.grad(loss, [*inputs, *parameters]))]


@pytest.mark.parametrize("dtype, tolerance", [(torch.float32, 1e-4), (torch.half, 3e-2)])
@pytest.mark.parametrize("make", [lambda: nn.LSTM(6, 4, 2), lambda: nn.GRU(6, 4, bidirectional=True),
                                  lambda: nn.RMSNorm([4, 6], 1e-5), lambda: nn.LayerNorm(6), lambda: nn.BatchNorm1d(4),
                                  lambda: nn.Conv1d(4, 4, 3, groups=4)])
def test_layers(make, dtype, tolerance):
    torch.manual_seed(0)
    torch.backends.cudnn.enabled = True
    host, x = make(), torch.randn(3, 4, 6)
    device = copy.deepcopy(host).to("cuda", dtype)
    assert_close(with_gradients(device, [x.to("cuda", dtype)], device.parameters()),
                 with_gradients(host, [x], host.parameters()), rtol=tolerance, atol=tolerance)
    assert_close(device.state_dict(), host.state_dict(), rtol=tolerance, atol=tolerance, check_device=False,
                 check_dtype=False)


@pytest.mark.parametrize("backend, key_heads, keys, features, options", [
    (FLASH, 4, 5, 8, {"is_causal": True}), (FLASH, 2, 7, 8, {"enable_gqa": True, "scale": 0.5}),
    (EFFICIENT, 4, 7, 8, {"is_causal": True}), (EFFICIENT, 4, 7, 16, {"is_causal": True}), (EFFICIENT, 4, 7, 8, None),
    (CUDNN, 4, 5, 8, {"is_causal": True})])
def test_attention(backend, key_heads, keys, features, options):
    torch.manual_seed(0)
    inputs = [torch.randn(2, 4, 5, 8), torch.randn(2, key_heads, keys, 8), torch.randn(2, key_heads, keys, features)]
    if options is None:
        inputs.append(torch.randn(5, keys).index_fill_(0, torch.tensor(1), -torch.inf))

    def attend(*tensors):
        return scaled_dot_product_attention(*tensors, **options or {})

    with sdpa_kernel(SDPBackend.MATH):
        wanted = with_gradients(attend, inputs)
    with sdpa_kernel(backend):
        assert_close(with_gradients(attend, [x.cuda().half() for x in inputs]), wanted, rtol=2e-2, atol=2e-2)


def test_attention_drops_the_same_weights_both_ways():
    torch.manual_seed(0)
    query, key = torch.randn(2, 1, 2, 32, 32, device="cuda")
    identity = torch.eye(32, device="cuda").expand(1, 2, 32, 32).contiguous()
    torch.manual_seed(1)
    got = with_gradients(lambda *x: scaled_dot_product_attention(*x, dropout_p=0.25), [query, key, identity])
    kept = (got[0] != 0).cuda()
    assert kept.float().mean().item() == pytest.approx(0.75, abs=0.04)
    assert_close(got, with_gradients(lambda q, k, v: (q @ k.mT / 32**0.5).softmax(-1) * kept / 0.75 @ v,
                                     [query, key, identity]), rtol=1e-4, atol=1e-4)


@pytest.mark.filterwarnings("ignore")
def test_flash_attention_refuses_float32():
    x = torch.ones(1, 1, 8, 8, device="cuda")
    with sdpa_kernel(FLASH), pytest.raises(RuntimeError, match="No available kernel"):
        scaled_dot_product_attention(x, x, x)


@pytest.mark.parametrize("kind", [torch.optim.AdamW, torch.optim.SGD, torch.optim.Adagrad])
@pytest.mark.parametrize("route", ["fused", "foreach"])
def test_optimisers(kind, route):
    host = nn.Linear(5, 3)
    device, x = copy.deepcopy(host).cuda(), torch.randn(4, 5)
    for model, options in ((host, {}), (device, {route: True})):
        optimizer = kind(model.parameters(), 0.1, **options)
        for _ in range(3):
            optimizer.zero_grad()
            model(x.to(model.bias.device)).square().sum().backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
    assert_close(device.state_dict(), host.state_dict(), check_device=False)


@pytest.mark.parametrize("fused", [False, True])
def test_mixed_precision_skips_a_step_that_overflows(fused):
    model = nn.Linear(4, 4).cuda()
    optimizer, scaler = torch.optim.Adam(model.parameters(), fused=fused), torch.GradScaler(init_scale=2.0**16)
    changes = []
    for _ in range(2):
        before = model.bias.clone()
        optimizer.zero_grad()
        with torch.autocast("cuda"):
            y = model(torch.ones(1, 4, device="cuda"))
            assert (y.dtype, y.softmax(1).dtype) == (torch.half, torch.float)
        scaler.scale(y.float().sum()).backward()
        scaler.step(optimizer)
        scaler.update()
        changes.append(not before.equal(model.bias))
    assert changes == [False, True] and scaler.get_scale() == 2**15


def test_sparse_gradients():
    host = nn.Embedding(6, 2, sparse=True)
    device = copy.deepcopy(host).cuda()
    for model in (host, device):
        for _ in range(2):
            model(torch.tensor([1, 4, 1], device=model.weight.device)).square().sum().backward()
        torch.optim.SparseAdam(model.parameters(), 0.1).step()
    assert_close(device.weight.cpu(), host.weight)


def test_data_parallel():
    model, x = nn.Linear(3, 2).cuda(), torch.randn(4, 3, device="cuda")
    assert_close(with_gradients(nn.DataParallel(model), [x], model.parameters()),
                 with_gradients(model, [x], model.parameters()))


def test_loader_with_workers_and_pinning():
    loader = torch.utils.data.DataLoader(torch.arange(8), 4, num_workers=1, pin_memory=True)
    assert [(x.is_pinned(), x.cuda(non_blocking=True).sum().item()) for x in loader] == [(True, 6), (True, 22)]


@pytest.mark.filterwarnings("ignore:.*nested tensors")
def test_encoder_skips_padding_by_nested_tensors():
    host = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 1).eval()
    x, padding = torch.randn(2, 4, 8), torch.tensor([[0, 0, 0, 1], [0, 0, 1, 1]]).bool()
    with torch.no_grad():
        wanted = host(x, src_key_padding_mask=padding)
        assert_close(host.cuda()(x.cuda(), src_key_padding_mask=padding.cuda()).cpu(), wanted)


def test_distributed_data_parallel_over_nccl():
    torch.distributed.init_process_group("nccl", store=torch.distributed.HashStore(), rank=0, world_size=1)
    model = nn.Linear(2, 1).cuda()
    parallel = nn.parallel.DistributedDataParallel(model)
    parallel(torch.tensor([1.0, 2], device="cuda")).sum().backward()
    torch.distributed.destroy_process_group()
    assert model.weight.grad.tolist() == [[1, 2]]


def test_profiler_times_operators():
    with torch.profiler.profile() as profile:
        torch.ones(3, device="cuda").sin()
    assert "aten::sin" in [event.key for event in profile.key_averages()]
