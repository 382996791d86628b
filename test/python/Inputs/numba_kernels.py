import numpy as np
from numba import cuda, float32, int32

BINS = 256
TILE = 16


@cuda.jit
def histogram(values, counts):
    local = cuda.shared.array(BINS, int32)
    local[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(local, values[i], 1)
    cuda.syncthreads()
    cuda.atomic.add(counts, cuda.threadIdx.x, local[cuda.threadIdx.x])


@cuda.jit
def multiply(a, b, c):
    a_tile = cuda.shared.array((TILE, TILE), float32)
    b_tile = cuda.shared.array((TILE, TILE), float32)
    column, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for start in range(0, a.shape[1], TILE):
        a_tile[y, x] = a[row, start + x]
        b_tile[y, x] = b[start + y, column]
        cuda.syncthreads()
        for k in range(TILE):
            total += a_tile[y, k] * b_tile[k, x]
        cuda.syncthreads()
    c[row, column] = total


@cuda.jit
def reverse(data):
    grid = cuda.cg.this_grid()
    i = cuda.grid(1)
    mine = data[data.size - 1 - i]
    grid.sync()
    data[i] = mine


TRIPLE = 'extern "C" __device__ int triple(int* result, int x) { *result = 3 * x; return 0; }'
triple = cuda.declare_device("triple", "int32(int32)", link=cuda.CUSource(TRIPLE))


@cuda.jit
def call_cxx(data):
    data[cuda.grid(1)] = triple(data[cuda.grid(1)])


random = np.random.default_rng(1)
values = random.integers(0, BINS, 100_003, dtype=np.uint8)
counts = cuda.to_device(np.zeros(BINS, np.int32))
histogram[8, BINS](cuda.to_device(values), counts)
print("histogram", np.array_equal(counts.copy_to_host(), np.bincount(values, minlength=BINS)))

a, b = random.integers(-9, 9, (2, 64, 64)).astype(np.float32)
stream = cuda.stream()
c = cuda.device_array_like(a, stream)
multiply[(4, 4), (TILE, TILE), stream](cuda.to_device(a, stream), cuda.to_device(b, stream), c)
product = c.copy_to_host(stream=stream)
stream.synchronize()
print("product in a stream", np.array_equal(product, a @ b))

data = cuda.managed_array(128, np.int32)
data[:] = range(128)
reverse[4, 32](data)
call_cxx[4, 32](data)
cuda.synchronize()
print("grid barrier and linked C++", np.array_equal(data, 3 * np.arange(128)[::-1]))
