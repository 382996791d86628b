"""The fused cells of LSTM and GRU layers, for a GPU without cuDNN. A workspace holds what the backward pass needs."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .normalization import wide


def _biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return wide(gates) if bias is None else wide(gates) + bias


def lstm_cell(from_input: Tensor, from_hidden: Tensor, cell: Tensor, input_bias: Tensor | None = None,
              hidden_bias: Tensor | None = None) -> tuple[Tensor, ...]:
    admit, forget, candidate, emit = (_biased(from_input, input_bias) + _biased(from_hidden, hidden_bias)).chunk(4, 1)
    admit, forget, candidate, emit = admit.sigmoid(), forget.sigmoid(), candidate.tanh(), emit.sigmoid()
    new_cell = forget * cell + admit * candidate
    results = emit * new_cell.tanh(), new_cell, torch.cat([admit, forget, candidate, emit], 1)
    return tuple(result.to(cell.dtype) for result in results)


def lstm_cell_backward(for_hidden: Tensor | None, for_cell: Tensor | None, cell: Tensor, new_cell: Tensor,
                       workspace: Tensor, has_bias: bool) -> tuple[Tensor | None, ...]:
    if for_hidden is None and for_cell is None:
        return None, None, None
    admit, forget, candidate, emit = wide(workspace).chunk(4, 1)
    squashed = wide(new_cell).tanh()
    for_hidden = torch.zeros_like(squashed) if for_hidden is None else for_hidden
    total = for_hidden * emit * (1 - squashed * squashed) + (0 if for_cell is None else for_cell)
    for_gates = torch.cat([total * candidate * admit * (1 - admit), total * cell * forget * (1 - forget),
                           total * admit * (1 - candidate * candidate), for_hidden * squashed * emit * (1 - emit)],
                          1).to(cell.dtype)
    return for_gates, (total * forget).to(cell.dtype), for_gates.sum(0) if has_bias else None


def gru_cell(from_input: Tensor, from_hidden: Tensor, hidden: Tensor, input_bias: Tensor | None = None,
             hidden_bias: Tensor | None = None) -> tuple[Tensor, Tensor]:
    x, h = _biased(from_input, input_bias).chunk(3, 1), _biased(from_hidden, hidden_bias).chunk(3, 1)
    reset, update = (x[0] + h[0]).sigmoid(), (x[1] + h[1]).sigmoid()
    candidate = (x[2] + reset * h[2]).tanh()
    workspace = torch.cat([reset, update, candidate, wide(hidden), h[2]], 1)
    return (candidate + update * (hidden - candidate)).to(hidden.dtype), workspace.to(hidden.dtype)


def gru_cell_backward(gradient: Tensor, workspace: Tensor, has_bias: bool) -> tuple[Tensor | None, ...]:
    reset, update, candidate, hidden, recalled = wide(workspace).chunk(5, 1)
    for_update = gradient * (hidden - candidate) * update * (1 - update)
    for_candidate = gradient * (1 - update) * (1 - candidate * candidate)
    for_reset = for_candidate * recalled * reset * (1 - reset)
    for_gates = [torch.cat([for_reset, for_update, last], 1).to(gradient.dtype)
                 for last in (for_candidate, for_candidate * reset)]
    return *for_gates, (gradient * update).to(gradient.dtype), *(x.sum(0) if has_bias else None for x in for_gates)


EQUIVALENTS: dict[str, Callable[..., Any]] = {
    "_thnn_fused_lstm_cell": lstm_cell,
    "_thnn_fused_lstm_cell_backward_impl": lstm_cell_backward,
    "_thnn_fused_gru_cell": gru_cell,
    "_thnn_fused_gru_cell_backward": gru_cell_backward,
}
