# gdb commands for kernels that were built with -g -G and run on the CPU. Load them with `gdb -x heddle.gdb`.

# A kernel's code is loaded at its first launch.
set breakpoint pending on
set environment HEDDLE_DEVICE=cpu

define-prefix cuda

# Until the kernel is loaded, gdb knows only the host's code for the line, where these conditions mean nothing.
define cuda break
  if $argc == 1
    break $arg0 -force-condition if blockDim.x > 0
  else
    break $arg0 -force-condition if (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x == $arg1 && \
      (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x == $arg2
  end
end
document cuda break
Stop in device code: cuda break LOCATION [BLOCK THREAD]
BLOCK and THREAD are linear indices. Without them, every thread stops.
end

define cuda block
  printf "block (%u,%u,%u) of (%u,%u,%u)\n", blockIdx.x, blockIdx.y, blockIdx.z, gridDim.x, gridDim.y, gridDim.z
end
document cuda block
Print the index of the current block, and the size of the grid.
end

define cuda thread
  set $heddle_thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x
  printf "thread (%u,%u,%u) of (%u,%u,%u)", threadIdx.x, threadIdx.y, threadIdx.z, blockDim.x, blockDim.y, blockDim.z
  printf ", warp %u, lane %u\n", $heddle_thread / 32, $heddle_thread % 32
end
document cuda thread
Print the index of the current CUDA thread, the size of its block, and its warp and lane.
end

define cuda where
  cuda block
  cuda thread
  backtrace
end
document cuda where
Print the current block and CUDA thread, and the thread's calls.
end
