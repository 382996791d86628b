"""Operators keep their stream's order, and graphs replay them."""

import pytest
import torch
from torch.testing import assert_close


def test_operator_follows_the_work_before_it():
    source, target = torch.ones(8).pin_memory(), torch.zeros(8, device="cuda")
    copier, worker = torch.cuda.Stream(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(copier):
        torch.cuda._sleep(50_000_000)
        target.copy_(source, non_blocking=True)
    worker.wait_stream(copier)
    with torch.cuda.stream(worker):
        assert (target * 2).tolist() == [2] * 8


def test_graph_runs_only_when_replayed():
    x, total = torch.zeros(4, device="cuda"), torch.zeros(4, device="cuda")
    index, scale = torch.zeros(2, dtype=torch.long, device="cuda"), torch.tensor(2.0)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        total += x * scale
        picked = total[index] + 7 // (index + 1)
    assert total.tolist() == [0] * 4
    scale.fill_(100)
    x.copy_(torch.arange(4))
    index.copy_(torch.tensor([3, 1]))
    graph.replay()
    graph.replay()
    assert picked.tolist() == [13, 7]


def test_graph_draws_new_numbers():
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        drawn = torch.rand(8, device="cuda")
    torch.manual_seed(5)
    eager = [torch.rand(8, device="cuda") for _ in range(2)]
    torch.manual_seed(5)
    for wanted in eager:
        graph.replay()
        assert torch.equal(drawn, wanted)


def test_whole_training_step_in_a_graph():
    def make():
        torch.manual_seed(0)
        model = torch.nn.TransformerEncoderLayer(8, 2, 16, dropout=0).cuda()
        optimizer = torch.optim.AdamW(model.parameters(), 0.01, capturable=True)

        def step():
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(x).flatten(0, 1), labels)
            loss.backward()
            optimizer.step()
            return loss.detach()

        step()
        return step

    x, labels = torch.randn(5, 2, 8, device="cuda"), torch.randint(8, (10,), device="cuda")
    eager, captured, graph = make(), make(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        loss = captured()
    for _ in range(3):
        graph.replay()
        assert_close(loss, eager())


@pytest.mark.parametrize("action", [torch.nonzero, lambda x: x[x > 0], lambda x: x.sum().item()])
def test_synchronisations_are_those_of_a_gpu(action):
    x = torch.ones(3, device="cuda")
    torch.cuda.set_sync_debug_mode("error")
    try:
        y = x[x.long()] * 2
        with pytest.raises(RuntimeError, match="called a synchronizing CUDA operation"):
            action(y)
    finally:
        torch.cuda.set_sync_debug_mode("default")
