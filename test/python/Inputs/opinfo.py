"""Runs a seeded sample of PyTorch's own table of operators on "cuda", forward and backward, on non-contiguous inputs.

An operator works in a type if PyTorch says that a GPU has it, and each sample gives what the CPU gives: the shape, the
type and the values. Where a CPU lacks the type, the values are float32's. Random values are not compared.
"""

import argparse
import collections
import contextlib
import random
import sys
import warnings

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map

TOLERANCES = {torch.float32: 2e-3, torch.float16: 5e-2, torch.bfloat16: 2e-1}
UNSET = ("empty", "new_empty")
# Their statistics are float32 on a GPU alone, and a CPU gives none in evaluation.
WIDE_RESULTS = ("native_batch_norm", "_native_batch_norm_legit", "_batch_norm_with_update", "native_layer_norm")
# These are about their input's strides, or take sparse ones.
KEEP_STRIDES = ("as_strided", "view_as_complex", "sparse.")
# The table gives this types for a GPU, though PyTorch has it only for a CPU.
op_db = [op for op in op_db if op.full_name != "sparse.mm.reduce"]
# So that the generator shows whether an operator drew from it.
torch.testing._utils.freeze_rng_state = contextlib.nullcontext


def on_cpu(value, widen):
    if isinstance(value, torch.Tensor):
        copy = value.detach().cpu()
        if value.layout == torch.strided and not value.is_conj():
            copy = value.detach().as_strided([value.untyped_storage().nbytes() // value.element_size()], [1], 0).cpu()
            copy = copy.as_strided(value.shape, value.stride(), value.storage_offset())
        return (copy.float() if widen and copy.element_size() == 2 and copy.is_floating_point() else copy
                ).requires_grad_(value.requires_grad)
    if isinstance(value, (str, torch.device)) and str(value).startswith("cuda"):
        return "cpu"
    return torch.float32 if widen and (value is torch.float16 or value is torch.bfloat16) else value


def evaluate(op, inputs):
    first, args, kwargs = inputs
    results = [x for x in tree_leaves(op(first, *args, **kwargs)) if isinstance(x, torch.Tensor)]
    sources = [x for x in tree_leaves(inputs) if isinstance(x, torch.Tensor) and x.requires_grad]
    ends = [x.to_dense() for x in results if x.requires_grad]
    if sources and ends:
        total = sum(x.abs().sum() if x.is_complex() else x.sum() for x in ends)
        results += [x for x in torch.autograd.grad(total, sources, allow_unused=True) if x is not None]
    return results


def check(op, dtype, count, chooser):
    backward = op.supports_autograd and dtype in op.supported_backward_dtypes("cuda")
    samples = list(op.sample_inputs("cuda:0", dtype, requires_grad=backward))
    widen = dtype not in (op.supported_backward_dtypes if backward else op.supported_dtypes)("cpu")
    widen |= op.name.startswith("jiterator")  # Their reference may be NumPy's.
    for sample in chooser.sample(samples, min(count, len(samples))):
        if not op.name.startswith(KEEP_STRIDES):
            sample = sample.noncontiguous()
        inputs = (sample.input, sample.args, sample.kwargs)
        host_inputs = tree_map(lambda x: on_cpu(x, widen), inputs)
        torch.cuda.manual_seed(1)
        got = evaluate(op, inputs)
        torch.cuda.synchronize()
        is_random = torch.cuda.default_generators[0].get_offset() != 0 or op.name.startswith(UNSET)
        if not op.supported_dtypes("cpu") or sample.kwargs.get("pivot") is False:
            continue
        reference = op.ref if op.name.startswith("jiterator") else op
        for mine, wanted in zip(got, evaluate(reference, host_inputs), strict=True):
            if op.name in WIDE_RESULTS and not wanted.numel():
                continue
            assert mine.shape == wanted.shape, f"the shape is {mine.shape}, not {wanted.shape}"
            if not is_random:
                if widen or op.name in WIDE_RESULTS:
                    wanted = wanted.to(mine.dtype)
                mine, wanted = ((x.to(torch.cfloat) if x.is_complex() and widen else x).cpu() for x in (mine, wanted))
                torch.testing.assert_close(mine, wanted, rtol=TOLERANCES[dtype], atol=TOLERANCES[dtype], equal_nan=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="default: a sample")
    parser.add_argument("--operators", type=int, default=len(op_db))
    parser.add_argument("--samples", type=int, default=3, help="for each operator and type")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--parts", type=int, default=1, help="for several processes")
    parser.add_argument("--part", type=int, default=0)
    parser.add_argument("--least", type=float, default=0.98, help="the share that must work in each type")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    chooser = random.Random(args.seed)
    operators = [op for op in op_db if op.full_name in args.names] or chooser.sample(op_db, args.operators)
    tried, working = collections.Counter(), collections.Counter()
    for op in operators[args.part::args.parts]:
        for dtype in (dtype for dtype in TOLERANCES if dtype in op.supported_dtypes("cuda")):
            tried[dtype] += 1
            try:
                check(op, dtype, args.samples, chooser)
                working[dtype] += 1
            except Exception as error:  # noqa: BLE001 - any failure is counted.
                print(op.full_name, dtype, type(error).__name__, " ".join(str(error).split())[:200], flush=True)
                torch.cuda.synchronize()  # Nothing works after a fault.
    for dtype in TOLERANCES:
        print(f"{dtype}: {working[dtype]} of {tried[dtype]} work")
    sys.exit(any(working[dtype] < args.least * tried[dtype] for dtype in TOLERANCES))


main()
