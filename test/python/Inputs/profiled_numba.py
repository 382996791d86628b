import numpy as np
from numba import cuda


@cuda.jit
def every_other(source, target):
    i = cuda.grid(1)
    value = source[16 * i]  # line: load
    target[i] = value + 1


source, target = cuda.to_device(np.ones(16 * 32768, np.float32)), cuda.device_array(32768, np.float32)
every_other[128, 256](source, target)  # line: launch
assert target.copy_to_host().min() == 2
