"""Compares PyTorch's table of operators, OpInfo, with a real GPU: shapes, strides, types, errors and values.

  python opinfo_gpu.py record FOLDER                     on a GPU
  heddle exec -- python opinfo_gpu.py compare FOLDER

The inputs are recorded too, since releases differ in their samples. Each is tried in types that a GPU lacks as well.
"""

import argparse
import collections
import contextlib
import io
import lzma
import os
import pickle
import random
import sys
import warnings
from pathlib import Path

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map_only

TYPES = [torch.float32, torch.float16, torch.bfloat16, torch.complex64, torch.int32, torch.bool]
TOLERANCES = {torch.float16: 2e-2, torch.complex32: 2e-2, torch.bfloat16: 1e-1}
MOST_ELEMENTS = 700
# Their values are unset, or theirs to choose up to a sign or an order.
FREE = ("empty", "new_empty", "resize", "linalg.eig", "linalg.svd", "svd", "pca_lowrank", "linalg.ldl_factor")
# So that the generator shows whether an operator drew from it.
torch.testing._utils.freeze_rng_state = contextlib.nullcontext
torch.UntypedStorage.dtype = torch.uint8  # Or a pickle of complex32 cannot be read.


def tensors(tree):
    return [x for x in tree_leaves(tree) if isinstance(x, torch.Tensor)]


def reversed_layout(x):
    if x.layout != torch.strided or x.dim() < 2:
        return x
    order = list(reversed(range(x.dim())))
    return x.detach().permute(order).contiguous().permute(order).requires_grad_(x.requires_grad)


def outcome(op, saved):
    """What a call and its backward pass give: a description and the values of each tensor, or the error."""
    first, args, kwargs = inputs = torch.load(io.BytesIO(saved), weights_only=False)
    torch.cuda.manual_seed(1)
    try:
        results = tensors(op(first, *args, **kwargs))
        sources, ends = [x for x in tensors(inputs) if x.requires_grad], [x for x in results if x.requires_grad]
        if sources and ends:
            total = sum((x.real if x.is_complex() else x).to_dense().sum() for x in ends)
            results += tensors(torch.autograd.grad(total, sources, allow_unused=True))
        torch.cuda.synchronize()
    except Exception as error:  # noqa: BLE001 - it is the result.
        return {"error": type(error).__name__, "message": " ".join(str(error).split())[:200]}
    is_free = torch.cuda.default_generators[0].get_offset() != 0 or op.name.startswith(FREE)
    return {"shapes": [tuple(x.shape) for x in results], "types": [(x.dtype, x.layout, x.device.type) for x in results],
            "strides": [[s for s, n in zip(x.stride(), x.shape) if n > 1] if x.layout == torch.strided and x.numel()
                        else [] for x in results],
            "values": [] if is_free else [x.detach().cpu().to_dense().clone() for x in results]}


def cases(op, chooser):
    for dtype in TYPES:
        backward = op.supports_autograd and dtype in op.supported_backward_dtypes("cuda")
        with contextlib.suppress(Exception):  # Some have no samples in some types.
            samples = [(x.input, x.args, x.kwargs) for x in op.sample_inputs("cuda", dtype, requires_grad=backward)]
            samples = [x for x in samples if sum(t.numel() for t in tensors(x)) <= MOST_ELEMENTS]
            count = 4 if dtype == torch.float32 else 2 if dtype in op.supported_dtypes("cuda") else 1
            for i, inputs in enumerate(chooser.sample(samples, min(count, len(samples)))):
                is_turned = i % 2 and not op.name.startswith(("as_strided", "view"))
                yield str(dtype), tree_map_only(torch.Tensor, reversed_layout, inputs) if is_turned else inputs
    with contextlib.suppress(Exception):
        for wrong in op.error_inputs("cuda") if op.error_inputs_func else []:
            yield "bad input", (wrong.sample_input.input, wrong.sample_input.args, wrong.sample_input.kwargs)


def record(operators, args):
    for op in operators:
        path, rows = args.folder / f"{op.full_name}.xz", []
        if path.exists():
            continue
        path.touch()
        for kind, inputs in cases(op, random.Random(op.full_name)):
            with contextlib.suppress(Exception), io.BytesIO() as saved:  # A lambda cannot be saved.
                torch.save(inputs, saved)
                if saved.tell() < 100_000:
                    rows.append((kind, saved.getvalue(), outcome(op, saved.getvalue())))
        try:
            torch.cuda.synchronize()
        except RuntimeError:  # Nothing works after a fault, so another process goes on.
            print(op.full_name, "faults, and is left out", flush=True)
            os.execv(sys.executable, sys.orig_argv)
        path.write_bytes(lzma.compress(pickle.dumps(rows), preset=1))


def difference(got, wanted):
    if "error" in got or "error" in wanted:
        said = f"{got.get('error')} {got.get('message', '')} | GPU: {wanted.get('error')} {wanted.get('message', '')}"
        return None if got.get("error") == wanted.get("error") else ("errors", said)
    for aspect in ("shapes", "types", "strides"):
        if got[aspect] != wanted[aspect]:
            return aspect, f"{got[aspect]} | GPU: {wanted[aspect]}"
    for mine, theirs in zip(got["values"], wanted["values"]):
        tolerance = max(TOLERANCES.get(x.dtype, 2e-3) for x in wanted["values"])
        try:
            wide = torch.complex128 if mine.is_complex() else torch.float64
            torch.testing.assert_close(mine.to(wide), theirs.to(wide), rtol=tolerance, atol=tolerance, equal_nan=True)
        except AssertionError as error:
            return "values", " ".join(str(error).split())[:160]
    return None


def compare(operators, args):
    counts = collections.Counter()
    for op in operators:
        path = args.folder / f"{op.full_name}.xz"
        if not path.exists() or not path.stat().st_size:
            continue
        counts["operators"] += 1
        for number, (kind, saved, wanted) in enumerate(pickle.loads(lzma.decompress(path.read_bytes()))):
            aspect, said = difference(outcome(op, saved), wanted) or ("agree", None)
            counts[aspect] += 1
            if said:
                print(aspect, op.full_name, number, kind, said, flush=True)
            torch.cuda.synchronize()
    print(dict(counts))
    sys.exit(not counts or counts["agree"] < args.least * (counts.total() - counts["operators"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["record", "compare"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="default: all operators")
    parser.add_argument("--parts", type=int, default=1, help="for several processes")
    parser.add_argument("--part", type=int, default=0)
    parser.add_argument("--least", type=float, default=0.98, help="the share of cases that must agree")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    torch._C._set_cudnn_allow_tf32(False)
    chosen = [op for op in op_db if not arguments.names or op.full_name in arguments.names]
    (record if arguments.action == "record" else compare)(chosen[arguments.part::arguments.parts], arguments)
