import numpy as np
from numba import cuda


@cuda.jit(device=True)
def put(out, i):
    out[i] = i  # finds: out-of-bounds


@cuda.jit
def overruns(out):
    put(out, cuda.grid(1))


@cuda.jit
def reverses(out):
    tile = cuda.shared.array(64, np.int32)
    tile[cuda.threadIdx.x] = cuda.threadIdx.x  # finds: race
    out[cuda.threadIdx.x] = tile[63 - cuda.threadIdx.x]


overruns[2, 32](cuda.device_array(60, np.int32))
reverses[1, 64](cuda.device_array(64, np.int32))
cuda.synchronize()
