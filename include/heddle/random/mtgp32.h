// Saito and Matsumoto's Mersenne twister for graphics processors. The threads of a block, 256 at most, share a state
// and draw from it together. Part of curand_kernel.h.
#pragma once

#define CURAND_NUM_MTGP32_PARAMS 200
#define MTGPDC_N 351
#define MTGP32_STATE_SIZE 1024
#define MTGP32_STATE_MASK 1023

typedef struct mtgp32_params_fast {
  int mexp, pos, sh1, sh2;
  unsigned tbl[16], tmp_tbl[16], flt_tmp_tbl[16], mask;
  unsigned char poly_sha1[21];
} mtgp32_params_fast_t;

typedef struct mtgp32_kernel_params {
  unsigned pos_tbl[CURAND_NUM_MTGP32_PARAMS];
  unsigned param_tbl[CURAND_NUM_MTGP32_PARAMS][16], temper_tbl[CURAND_NUM_MTGP32_PARAMS][16];
  unsigned single_temper_tbl[CURAND_NUM_MTGP32_PARAMS][16];
  unsigned sh1_tbl[CURAND_NUM_MTGP32_PARAMS], sh2_tbl[CURAND_NUM_MTGP32_PARAMS], mask[1];
} mtgp32_kernel_params_t;

typedef struct curandStateMtgp32 {
  unsigned s[MTGP32_STATE_SIZE];  // A ring, in which the state starts at `offset`.
  int offset, pIdx;
  mtgp32_kernel_params_t* k;
} curandStateMtgp32_t;

namespace __heddle {
// Extends the sequence by the word that is `ahead` places on, and gives it tempered.
__HEDDLE_HOST_DEVICE unsigned mtgp_word(curandStateMtgp32_t* state, unsigned ahead) {
  const mtgp32_kernel_params_t& k = *state->k;
  unsigned *s = state->s, set = state->pIdx, i = state->offset + ahead, middle = i + k.pos_tbl[set];
  unsigned x = (s[i & MTGP32_STATE_MASK] & k.mask[0]) ^ s[(i + 1) & MTGP32_STATE_MASK];
  x ^= x << k.sh1_tbl[set] ^ s[middle & MTGP32_STATE_MASK] >> k.sh2_tbl[set];
  x = s[(i + MTGPDC_N) & MTGP32_STATE_MASK] = x ^ k.param_tbl[set][x & 15];
  unsigned t = s[(middle - 1) & MTGP32_STATE_MASK];
  t ^= t >> 16, t ^= t >> 8;
  return x ^ k.temper_tbl[set][t & 15];
}
}  // namespace __heddle

__HEDDLE_HOST_DEVICE unsigned curand(curandStateMtgp32_t* state) {
#if defined(__CUDA_ARCH__)
  unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned word = __heddle::mtgp_word(state, thread);
  __syncthreads();
  if (thread == 0) state->offset = (state->offset + blockDim.x * blockDim.y * blockDim.z) & MTGP32_STATE_MASK;
  __syncthreads();
#else
  unsigned word = __heddle::mtgp_word(state, 0);
  state->offset = (state->offset + 1) & MTGP32_STATE_MASK;
#endif
  return word;
}

__HEDDLE_WORD_BY_WORD(curandStateMtgp32_t, unsigned)
