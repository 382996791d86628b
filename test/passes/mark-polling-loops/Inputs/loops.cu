#define KERNEL(name) extern "C" __global__ void name(int* p, volatile int* v, int* out, int n)

KERNEL(waits_on_flag) {
  while (*v == 0) {
  }
}
KERNEL(waits_on_swap_lock) {
  while (atomicCAS(p, 0, 1) != 0) {
  }
}
KERNEL(waits_on_exchange_lock_with_body_inside) {
  for (bool done = false; !done;) {
    if (atomicExch(p, 1) == 0) {
      ++*out;
      done = true;
      atomicExch(p, 0);
    }
  }
}
KERNEL(waits_on_lock_bit) {
  int seen = *p, expected;
  do {
    expected = seen & ~1;
    seen = atomicCAS(p, expected, expected | 1);
  } while (seen != expected);
}
KERNEL(waits_on_ticket) {
  int ticket = atomicAdd(p, 1);
  while (atomicAdd(p + 1, 0) != ticket) {
  }
}
KERNEL(waits_on_counting_semaphore) {
  while (atomicSub(p, 1) <= 0) atomicAdd(p, 1);
}
KERNEL(waits_on_swap_semaphore) {
  for (;;) {
    int left = *(volatile int*)p;
    if (left > 0 && atomicCAS(p, left, left - 1) == left) break;
  }
}
KERNEL(waits_on_every_flag) {
  for (bool all = false; !all;) {
    all = true;
    for (int i = 0; i < n; ++i) all &= v[i] != 0;
  }
}
KERNEL(waits_through_a_vote) {
  for (int tile = n; tile > 0; tile -= 32) {
    int status;
    do status = v[tile - threadIdx.x];
    while (__any_sync(~0u, status == 0));
    *out += status;
  }
}
KERNEL(waits_through_shared_memory) {
  __shared__ int seen;
  do {
    __syncthreads();
    if (threadIdx.x == 0) seen = *v;
    __syncthreads();
  } while (!seen);
}
KERNEL(waits_for_each_item) {
  for (int i = 0; i < n;)
    if (*v > i) out[i++] = 1;
}
KERNEL(waits_with_a_time_limit) {
  for (int tries = 0; tries < n && *v == 0; ++tries) {
  }
}
KERNEL(waits_behind_a_fence) {
  while (*p == 0) __threadfence();
}
KERNEL(waits_on_the_clock) {
  for (long long start = clock64(); clock64() - start < n;) {
  }
}
__device__ int peek(volatile int* v, int depth) { return depth < 2 ? *v : peek(v, depth - 1) ^ peek(v, depth - 2); }
KERNEL(waits_in_a_recursive_call) {
  while (!peek(v, n)) {
  }
}
KERNEL(waits_on_lock_by_addition) {
  while (atomicAdd(p, 1) > 0) {
  }
  ++*out;
  atomicExch(p, 0);
}
KERNEL(waits_by_stepping_back) {
  for (int i = 0; i < n; i++)
    if (v[i] == 0) i--;
}
KERNEL(waits_for_a_place_in_a_pool) {
  int place = threadIdx.x % n;
  while (atomicCAS(p + place, 0, 1)) place = (place + 1) % n;
  ++out[place];
  atomicExch(p + place, 0);
}
KERNEL(waits_for_any_mail) {
  if (threadIdx.x > 0) v[threadIdx.x] = 1;
  for (int box = 0; v[box] == 0;) box = (box + 1) & 31;
}
KERNEL(waits_by_adding_flags) {
  for (int i = 0; i < threadIdx.x;) i += v[i];
  v[threadIdx.x] = 1;
}
KERNEL(waits_on_a_cached_flag) {
  int tries = 0;
  while (__ldcg(p) != threadIdx.x) tries++;
  out[threadIdx.x] = tries;
  atomicAdd(p, 1);
}
KERNEL(waits_by_starting_again) {
  for (int i = n; i < threadIdx.x; i++)
    if (!v[i]) i = n - 1, ++*out;
  v[threadIdx.x] = 1;
}
KERNEL(waits_with_an_endless_limit) {
  for (long long tries = 0; tries < 1ll << 48 && *v <= p[tries & 7];) tries++;
}

KERNEL(ends_on_swap_retry) {
  int seen = *p, expected;
  do seen = atomicCAS(p, expected = seen, seen * 3 + 1);
  while (seen != expected);
}
KERNEL(ends_on_float_maximum) {
  for (int seen = *p; __int_as_float(seen) < threadIdx.x;) {
    int expected = seen;
    seen = atomicCAS(p, expected, __float_as_int(threadIdx.x));
    if (seen == expected) break;
  }
}
KERNEL(ends_on_retry_that_reads_again) {
  int seen;
  do seen = *(volatile int*)p;
  while (atomicCAS(p, seen, seen * 3) != seen);
}
KERNEL(ends_on_work_queue) {
  for (int job; (job = atomicAdd(p, 1)) < n;) out[job] = job;
}
KERNEL(ends_on_block_work_queue) {
  __shared__ int job;
  for (;;) {
    if (threadIdx.x == 0) job = atomicAdd(p, 1);
    __syncthreads();
    if (job >= n) break;
    out[job * blockDim.x + threadIdx.x] = 1;
    __syncthreads();
  }
}
KERNEL(ends_on_probing) {
  for (int slot = out[threadIdx.x]; atomicCAS(p + slot, 0, n) != 0;) slot = (slot + 1) & 1023;
}
KERNEL(ends_on_finding_a_root) {
  int node = threadIdx.x;
  while (v[node] != node) node = v[node];
  *out = node;
}
KERNEL(ends_on_count) {
  for (int step = n; step > 0; step /= 2) v[threadIdx.x] += v[threadIdx.x + step];
}
KERNEL(ends_on_count_with_early_exit) {
  for (int i = threadIdx.x; i < n && !*v; i += blockDim.x)
    if (p[i] == 42) *v = 1;
}
KERNEL(ends_on_probing_and_counts) {
  int slot = out[threadIdx.x];
  while (atomicCAS(p + 2 * slot, 0, n) != 0) slot = (slot + 1) & 1023;
  atomicAdd(p + 2 * slot + 1, 1);
}
KERNEL(ends_on_a_bound_in_memory) {
  for (int i = 0; i < *p; i++) out[i] = i;
}
