from pathlib import Path

import torch
from torch.utils.cpp_extension import load

load("faulty_extension", [str(Path(__file__).with_suffix(".cu"))], is_python_module=False)
values = torch.arange(60.0, device="cuda")
torch.ops.faulty.run(values, torch.empty_like(values))
torch.cuda.synchronize()
