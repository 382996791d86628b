"""Where PyTorch's operators on a GPU differ from those on a CPU. A name without an overload stands for all of them."""

import ctypes
from typing import Any

import torch


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These only allocate, copy bytes or read metadata, so PyTorch's own CUDA code serves. So it does for those that refuse
# a GPU of compute capability 8.0.
NATIVE = _names("""
    empty empty_strided resize_ resize_as_ _resize_output_ set_ is_set_to record_stream _local_scalar_dense is_pinned
    _pin_memory _efficientzerotensor _fused_sdp_choice _use_cudnn_ctc_loss _use_miopen_ctc_loss
    _scaled_mm _scaled_mm_v2 _scaled_grouped_mm _scaled_grouped_mm_v2
""")

# The dispatcher has no CUDA kernel for these. The first line reaches one by other ways. attention.py uses the second.
UNLISTED = _names("""
    copy_ convolution _convolution convolution_backward ldexp ldexp_ linalg__powsum conj_physical_ mode
    _scaled_dot_product_flash_attention_for_cpu _scaled_dot_product_flash_attention_for_cpu_backward
""")

# What computes on sparse tensors with a kernel of its own, or with cuSPARSE. The rest calls dense operators.
_SPARSE = _names("""
    _coalesce add add_ addmm addmm_ addmv bmm baddbmm mm hspmm mul mul_ index_select sparse_mask _sparse_mask_projection
    _sparse_sparse_matmul _sparse_softmax _sparse_log_softmax _sparse_softmax_backward_data _sparse_sum_backward
    _sparse_log_softmax_backward_data sparse_sampled_addmm _sparse_csr_sum _sparse_csr_prod triangular_solve
    _to_sparse _to_sparse_csr _to_sparse_csc _to_sparse_bsr _to_sparse_bsc
""")

# These run on copies on the CPU, by the dispatcher's key for the kind of tensor.
COPIED = {
    "SparseCUDA": _SPARSE,
    "SparseCsrCUDA": _SPARSE,
    "NestedTensorCUDA": _names("_transformer_encoder_layer_fwd _native_multi_head_attention to_padded_tensor bmm"),
}

HOST_ARGUMENTS = {
    "index": {"indices"},
    "_index_put_impl_": {"indices"},
    "_ctc_loss": {"input_lengths", "target_lengths"},
    "_ctc_loss_backward": {"input_lengths", "target_lengths"},
}

_PRODUCTS = _names("""
    mm bmm addmm addmm_ _addmm_activation addbmm addbmm_ baddbmm baddbmm_ addmv addmv_ dot vdot
    convolution _convolution convolution_backward
""")

# A CPU lacks these for a 16-bit float, or sums in 16 bits, or is far slower than in 32.
WIDENED = _PRODUCTS | _names("""
    _fft_r2c _fft_c2r _fft_c2c avg_pool3d avg_pool3d_backward multi_margin_loss multi_margin_loss_backward
    multilabel_margin_loss_forward multilabel_margin_loss_backward polygamma round round_ rrelu_with_noise
    rrelu_with_noise_ _upsample_bilinear2d_aa _upsample_bilinear2d_aa_backward _upsample_bicubic2d_aa
    _upsample_bicubic2d_aa_backward sparse_sampled_addmm trace
""")

WIDENED_COMPLEX = _names("""
    copy_ conj_physical abs angle sgn neg add sub mul div acos acosh asin asinh atan atanh cos cosh exp log logaddexp
    pow sin sinh tan tanh rsqrt sqrt lerp sigmoid
""")

# These need their adapters only for other types.
SAME_IN_FLOAT32 = _names("""
    _softmax _log_softmax _softmax_backward_data _log_softmax_backward_data native_layer_norm native_layer_norm_backward
    native_batch_norm_backward batch_norm_backward median reflection_pad1d reflection_pad2d reflection_pad3d trace
    nansum
""")

_INTEGERS = (torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)
_COMPLEX = (torch.complex64, torch.complex128)
# A CPU has these and a GPU does not, by PyTorch's own table of operators.
REFUSED_TYPES = {
    **dict.fromkeys(_PRODUCTS | _names("""
        max_pool2d_with_indices max_pool3d_with_indices avg_pool2d avg_pool3d upsample_bilinear2d upsample_bicubic2d
        _upsample_bilinear2d_aa _upsample_bicubic2d_aa
    """), _INTEGERS),
    **dict.fromkeys(["igamma", "igamma_", "igammac", "igammac_"], (torch.half, torch.bfloat16)),
    **dict.fromkeys(["embedding_renorm_", "native_dropout_backward"], _INTEGERS + _COMPLEX),
    **dict.fromkeys(["index_reduce", "index_reduce_"], _COMPLEX),
    "histc": (torch.half, torch.bfloat16, torch.bool, *_COMPLEX),
}

ASSERTING = _names("""
    index _index_put_impl_ index_select index_add index_add_ index_copy index_copy_ index_fill_ index_reduce
    index_reduce_ gather scatter scatter_ scatter_add scatter_add_ scatter_reduce scatter_reduce_ take put_
    _embedding_bag _embedding_bag_forward_only nll_loss_forward nll_loss2d_forward binary_cross_entropy
    multi_margin_loss _assert_async
""")

SYNCHRONIZING = _names("""
    nonzero masked_select equal bincount _unique _unique2 unique_dim unique_consecutive unique_dim_consecutive
""")

# The numbers of c10::ScalarType.
_TYPE_NUMBERS = {torch.uint8: 0, torch.int8: 1, torch.int16: 2, torch.int32: 3, torch.int64: 4, torch.half: 5,
                 torch.complex64: 9, torch.complex128: 10, torch.bool: 11, torch.bfloat16: 15}


class Rule(ctypes.Structure):
    """As in native/bridge.h, which says what each field means."""

    _fields_ = [("host_arguments", ctypes.c_uint64), ("refused_types", ctypes.c_uint64), ("widens", ctypes.c_bool),
                ("widens_complex", ctypes.c_bool), ("asserts", ctypes.c_bool), ("synchronizes", ctypes.c_bool),
                ("copies", ctypes.c_bool)]


def rule_for(base: str, schema: Any) -> Rule:
    arguments = schema.arguments if base in HOST_ARGUMENTS else []
    return Rule(host_arguments=sum(1 << i for i, x in enumerate(arguments) if x.name in HOST_ARGUMENTS[base]),
                refused_types=sum(1 << _TYPE_NUMBERS[kind] for kind in REFUSED_TYPES.get(base, [])),
                widens=base in WIDENED, widens_complex=base in WIDENED_COMPLEX, asserts=base in ASSERTING,
                synchronizes=base in SYNCHRONIZING)
