import torch
import triton
import triton.language as tl


@triton.jit
def every_other(source, target, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(source + 16 * at)  # line: load
    tl.store(target + at, values - tl.max(values))


source = torch.ones(16 * 8192).cuda()
target = torch.empty(8192, device="cuda")
every_other[(32,)](source, target, BLOCK=256)  # line: launch
assert target.cpu().abs().sum() == 0
