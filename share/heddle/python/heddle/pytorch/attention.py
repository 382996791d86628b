"""The flash, memory-efficient and cuDNN back ends of `scaled_dot_product_attention`.

PyTorch still chooses among them, and refuses what they refuse on a GPU. All three are one computation here, in 32 bits,
and differ in the layout of their results. Tensors are (batch, head, position, feature).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

aten = torch.ops.aten


@dataclass
class Attention:
    query: Tensor
    key: Tensor
    value: Tensor
    bias: Tensor | None
    dropout: float
    is_causal: bool
    scale: float | None
    # The flash kernel aligns a causal mask with the last key, and the others with the first.
    diagonal: int = 0

    def __post_init__(self) -> None:
        self.query, self.key, self.value = self.query.float(), self.key.float(), self.value.float()
        self.bias = None if self.bias is None else self.bias.float()
        self.factor = self.query.size(-1) ** -0.5 if self.scale is None else self.scale
        self.group = self.query.size(1) // self.key.size(1)

    def draw_seed(self) -> Tensor:
        seed = self.query.new_zeros((), dtype=torch.int64)
        return seed.random_() if self.dropout else seed

    def forward(self, seed: Tensor) -> tuple[Tensor, Tensor]:
        """Gives the result, and the logarithm of each row's sum."""
        if self._suits_cpu_kernel():
            result, logsumexp = aten._scaled_dot_product_flash_attention_for_cpu(
                self.query, self.key, self.value, 0.0, self.is_causal, attn_mask=self.bias, scale=self.factor)
            return result, logsumexp.contiguous()
        scores = self._scores()
        logsumexp = scores.logsumexp(-1).nan_to_num(math.nan, math.inf, neginf=0)  # A masked row gives zeros.
        weights = (scores - logsumexp[..., None]).exp_() * self._kept(seed)
        return weights @ self._for_each_head(self.value), logsumexp

    def backward(self, gradient: Tensor, result: Tensor, logsumexp: Tensor, seed: Tensor,
                 wants_bias: bool = False) -> tuple[Tensor, ...]:
        """Gives the gradients of the query, the key, the value and perhaps the bias."""
        gradient, result = gradient.float(), result.float()
        if self._suits_cpu_kernel() and not wants_bias:
            return tuple(aten._scaled_dot_product_flash_attention_for_cpu_backward(
                gradient, self.query, self.key, self.value, result, logsumexp, 0.0, self.is_causal, attn_mask=self.bias,
                scale=self.factor))
        weights, kept = (self._scores() - logsumexp[..., None]).exp_(), self._kept(seed)
        for_weights = gradient @ self._for_each_head(self.value).mT * kept
        for_scores = weights * (for_weights - (gradient * result).sum(-1, keepdim=True))
        for_key, for_value = for_scores.mT @ self.query * self.factor, (weights * kept).mT @ gradient
        return (for_scores @ self._for_each_head(self.key) * self.factor,
                *(x.unflatten(1, (-1, self.group)).sum(2) for x in (for_key, for_value)), for_scores)

    def _suits_cpu_kernel(self) -> bool:
        return bool(not self.dropout and self.key.shape == self.value.shape and not (self.is_causal and self.diagonal)
                    and self.query.numel() and self.key.numel())

    def _for_each_head(self, x: Tensor) -> Tensor:
        return x.unsqueeze(2).expand(-1, -1, self.group, -1, -1).flatten(1, 2)

    def _scores(self) -> Tensor:
        scores = (self.query @ self._for_each_head(self.key).mT).mul_(self.factor)
        if self.bias is not None:
            scores += self.bias
        if self.is_causal:
            later = scores.new_ones(scores.shape[-2:], dtype=torch.bool).triu_(self.diagonal + 1)
            scores.masked_fill_(later, -math.inf)
        return scores

    def _kept(self, seed: Tensor) -> Any:
        """Dropout's factor for each weight. It is a hash of the seed, which a graph's replays change on the device."""
        if not self.dropout:
            return 1
        shape = (*self.query.shape[:3], self.key.size(2))
        bits = torch.arange(math.prod(shape), device=seed.device).add_(seed).view(shape)
        for odd in (0x2545F4914F6CDD1D, 0x5851F42D4C957F2D):
            bits *= odd
            bits ^= bits >> 32 & 0xFFFFFFFF
        return (bits & 0xFFFFFF >= self.dropout * 0x1000000) * (1 / (1 - self.dropout) if self.dropout < 1 else 0.0)


def _laid_out_as(x: Tensor, model: Tensor) -> Tensor:
    order = sorted(range(4), key=lambda dim: -(model.stride(dim) or math.inf))
    empty = torch.empty_like(model) if x.shape == model.shape else torch.empty_permuted(
        x.shape, order, dtype=model.dtype, device=model.device)
    return empty.copy_(x)


def _position_major(x: Tensor, model: Tensor) -> Tensor:
    _, heads, positions, features = x.shape
    if x.dtype == model.dtype and x.stride() == (positions * heads * features, features, heads * features, 1):
        return x
    return torch.empty_permuted(x.shape, (0, 2, 1, 3), dtype=model.dtype, device=model.device).copy_(x)


def _padded(x: Tensor, multiple: int) -> Tensor:
    missing = -x.size(-1) % multiple
    return torch.nn.functional.pad(x, (0, missing)) if missing else x.contiguous()


def _refuse_debug_mask(is_wanted: bool) -> None:
    if is_wanted:
        raise NotImplementedError("heddle: attention cannot give the mask of `return_debug_mask`")


def flash(query: Tensor, key: Tensor, value: Tensor, dropout: float = 0, is_causal: bool = False,
          debug_mask: bool = False, *, scale: float | None = None) -> tuple[Any, ...]:
    _refuse_debug_mask(debug_mask)
    if query.dtype not in (torch.half, torch.bfloat16):
        raise RuntimeError("FlashAttention only support fp16 and bf16 data type")
    attention = Attention(query, key, value, None, dropout, is_causal, scale, key.size(2) - query.size(2))
    seed = attention.draw_seed()
    result, logsumexp = attention.forward(seed)
    return (_laid_out_as(result, query), logsumexp, None, None, query.size(2), key.size(2),
            seed.repeat(2).view(torch.uint64), seed.clone().view(torch.uint64), query.new_empty(0))


def flash_backward(gradient: Tensor, query: Tensor, key: Tensor, value: Tensor, result: Tensor, logsumexp: Tensor,
                   _query_starts: Any, _key_starts: Any, queries: int, keys: int, dropout: float, is_causal: bool,
                   state: Tensor, _unused: Any, *, scale: float | None = None) -> tuple[Tensor, ...]:
    attention = Attention(query, key, value, None, dropout, is_causal, scale, keys - queries)
    gradients = attention.backward(gradient, result, logsumexp, state.view(torch.int64)[0])
    return tuple(map(_laid_out_as, gradients, (query, key, value)))


def efficient(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, wants_logsumexp: bool,
              dropout: float = 0, is_causal: bool = False, *, scale: float | None = None) -> tuple[Tensor, ...]:
    attention = Attention(query, key, value, bias, dropout, is_causal, scale)
    seed = attention.draw_seed()
    result, logsumexp = attention.forward(seed)
    logsumexp = _padded(logsumexp, 32) if wants_logsumexp else logsumexp.new_empty(*logsumexp.shape[:2], 0)
    return _position_major(result, query), logsumexp, seed, seed.clone()


def efficient_backward(gradient: Tensor, query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, result: Tensor,
                       logsumexp: Tensor, seed: Tensor, _offset: Any, dropout: float, wanted: Sequence[bool],
                       is_causal: bool = False, *, scale: float | None = None) -> tuple[Tensor | None, ...]:
    gradients = Attention(query, key, value, bias, dropout, is_causal, scale).backward(
        gradient, result, logsumexp[..., :query.size(2)], seed, wanted[3])
    for_bias = None
    if bias is not None and wanted[3]:
        for_bias = _padded(gradients[3].sum_to_size(bias.shape).to(bias.dtype), 16)[..., :bias.size(-1)]
    return *map(_position_major, gradients, (query, key, value)), for_bias


def cudnn(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, _wants_logsumexp: bool, dropout: float = 0,
          is_causal: bool = False, debug_mask: bool = False, *, scale: float | None = None) -> tuple[Any, ...]:
    _refuse_debug_mask(debug_mask)
    attention = Attention(query, key, value, bias, dropout, is_causal, scale)
    seed = attention.draw_seed()
    result, logsumexp = attention.forward(seed)
    return (_laid_out_as(result, query), logsumexp[..., None], None, None, query.size(2), key.size(2), seed,
            seed.clone(), None)


def cudnn_backward(gradient: Tensor, query: Tensor, key: Tensor, value: Tensor, result: Tensor, logsumexp: Tensor,
                   seed: Tensor, _offset: Any, bias: Tensor | None, _query_starts: Any, _key_starts: Any, _queries: int,
                   _keys: int, dropout: float, is_causal: bool, *, scale: float | None = None) -> tuple[Tensor, ...]:
    attention = Attention(query, key, value, bias, dropout, is_causal, scale)
    return tuple(map(_laid_out_as, attention.backward(gradient, result, logsumexp[..., 0], seed), (query, key, value)))


EQUIVALENTS: dict[str, Callable[..., Any]] = {
    "_scaled_dot_product_flash_attention": flash,
    "_scaled_dot_product_flash_attention_backward": flash_backward,
    "_scaled_dot_product_efficient_attention": efficient,
    "_scaled_dot_product_efficient_attention_backward": efficient_backward,
    "_scaled_dot_product_cudnn_attention": cudnn,
    "_scaled_dot_product_cudnn_attention_backward": cudnn_backward,
}
