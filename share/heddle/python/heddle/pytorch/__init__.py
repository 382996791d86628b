"""Makes PyTorch's stock CUDA wheel use Heddle's devices.

Its calls of CUDA's libraries go to Heddle's, from the import on. Its operators are replaced at a device's first use.
"""

import atexit
import ctypes
import os
import runpy
from collections.abc import Callable
from typing import Any

from .. import installation, triton_backend
from ..import_hooks import after_import
from ..installation import load_library
from ..messages import TESTED, check_version, warn
from .shutdown import wait_for_autograd

# The wheel still loads NVIDIA's, but its calls come to these.
LIBRARIES = ["cudart", "cublas", "cufft", "curand", "cusolver", "cusparse", "nccl", "nvrtc"]


def _is_for_cuda_13(torch: Any) -> bool:
    build = runpy.run_path(os.path.join(os.path.dirname(torch.__file__), "version.py"))
    if (build["cuda"] or "").startswith("13."):
        check_version("PyTorch", build["__version__"])
        return True
    kind = f"for CUDA {build['cuda']}" if build["cuda"] else "without CUDA"
    warn(f"PyTorch {build['__version__']} was built {kind}, so it has no \"cuda\" device under Heddle; install the "
         f"CUDA 13 wheel, which needs no GPU: `pip install --force-reinstall 'torch=={TESTED['PyTorch'][-1]}.*'`")
    return False


def _prepare() -> None:
    for name in LIBRARIES:
        if os.path.exists(installation.path(f"lib/lib{name}.so")):  # A build may leave cuFFT out.
            load_library(name)
    ctypes.CDLL(installation.path("lib/heddle/libno_cupti.so"), ctypes.RTLD_GLOBAL)
    os.environ["CUDA_HOME"] = installation.home()
    # These are faster routes to the same results, by way of Triton and other compilers.
    os.environ["TORCH_DISABLE_NATIVE_JIT"] = "1"
    triton_backend.choose_tools()
    if installation.is_checked():
        # The caching allocator cuts tensors out of large blocks, where an overrun would go unseen. This one
        # gives each its own allocation and, unlike plain cudaMalloc, works while a graph is captured.
        os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "backend:cudaMallocAsync"


def _keep_cudnn_off(torch: Any) -> None:
    """Scripts turn it on as a matter of course."""
    torch._C._set_cudnn_enabled(False)
    torch._C._set_cudnn_enabled = vars(torch.backends.cudnn.CudnnModule)["enabled"].setter = lambda enabled: None


def _sleep(cycles: int) -> None:
    """Holds the stream up, as PyTorch's spinning kernel would at 1 GHz."""
    import torch

    stream, microseconds = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream), ctypes.c_void_p(cycles // 1000)
    torch.cuda.check_error(load_library("cudart").cudaLaunchHostFunc(stream, ctypes.CDLL(None).usleep, microseconds))


def _run_jiterator(*arguments: Any) -> Any:
    from . import jiterator

    return jiterator.run(*arguments)


def _count_devices() -> int:
    """PyTorch asks NVML before it has used CUDA, so that it may still fork."""
    setting = os.environ.get("HEDDLE_CPU_DEVICES") or "1"
    return int(setting) if setting.isdecimal() else -1


def _start_quietly(torch: Any) -> None:
    """PyTorch asks for the driver's log as it starts, and does without it. Nobody need hear that this was refused."""
    start = torch._C._cuda_init

    def quiet_start() -> None:
        if torch._C._cuda_getDeviceCount() == 0 or "HEDDLE_QUIET" in os.environ:
            return start()  # type: ignore[no-any-return]
        os.environ["HEDDLE_QUIET"] = "1"
        try:
            start()
        finally:
            del os.environ["HEDDLE_QUIET"]

    torch._C._cuda_init = quiet_start


def _profile_with_events(profiler: Any) -> None:
    """There is no CUPTI to trace kernels with. PyTorch's other way is to time each operator with events."""
    activities = profiler._supported_activities
    profiler._supported_activities = lambda: activities() - {profiler.ProfilerActivity.CUDA}


def _use_heddles_nvrtc(utilities: Any) -> None:
    utilities._get_nvrtc_library = lambda: load_library("nvrtc")


def _configure_inductor(config: Any) -> None:
    config.triton.autotune_pointwise = triton_backend.tunes()


def _precompile_headers(cpp_extension: Any) -> None:
    from . import extensions

    extensions.precompile_headers(cpp_extension)


def _replace_operators() -> None:
    from . import operators

    operators.replace_all()


def adapt(torch: Any, run: Callable[[], None]) -> None:
    if not _is_for_cuda_13(torch):
        return run()
    _prepare()
    run()
    _keep_cudnn_off(torch)
    _start_quietly(torch)
    atexit.register(wait_for_autograd)
    if hasattr(torch._C, "_jit_override_can_fuse_on_gpu"):  # TorchScript's fuser makes machine code.
        torch._C._jit_override_can_fuse_on_gpu(False)
    torch._C._cuda_sleep = _sleep
    torch._C._cuda_jiterator_compile_and_launch_kernel = _run_jiterator
    torch.cuda._raw_device_count_nvml = _count_devices
    torch.cuda._lazy_call(_replace_operators)
    after_import("torch.autograd.profiler", _profile_with_events)
    after_import("torch.cuda._utils", _use_heddles_nvrtc)
    after_import("torch.utils.cpp_extension", _precompile_headers)
    after_import("torch._inductor.config", _configure_inductor)
