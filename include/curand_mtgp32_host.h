// Prepares MTGP32's tables and states for a kernel.
#pragma once

#include <string.h>

#include <vector>

#include "curand_mtgp32dc_p_11213.h"

namespace __heddle {
inline std::vector<mtgp32_kernel_params_t> mtgp_tables(const mtgp32_params_fast_t* sets) {
  std::vector<mtgp32_kernel_params_t> tables(1);
  mtgp32_kernel_params_t& k = tables[0];
  for (int i = 0; i < CURAND_NUM_MTGP32_PARAMS; ++i) {
    k.pos_tbl[i] = sets[i].pos, k.sh1_tbl[i] = sets[i].sh1, k.sh2_tbl[i] = sets[i].sh2;
    memcpy(k.param_tbl[i], sets[i].tbl, sizeof sets->tbl);
    memcpy(k.temper_tbl[i], sets[i].tmp_tbl, sizeof sets->tbl);
    memcpy(k.single_temper_tbl[i], sets[i].flt_tmp_tbl, sizeof sets->tbl);
  }
  k.mask[0] = sets->mask;
  return tables;
}

inline std::vector<curandStateMtgp32_t> mtgp_states(const mtgp32_params_fast_t* sets, mtgp32_kernel_params_t* tables,
                                                    int count, unsigned long long seed) {
  std::vector<curandStateMtgp32_t> states(count);
  for (int set = 0; set < count; ++set) {
    unsigned *s = states[set].s, hidden = sets[set].tbl[4] ^ sets[set].tbl[8] << 16, fill = hidden + (hidden >> 16);
    memset(s, (fill + (fill >> 8)) & 0xff, MTGPDC_N * sizeof *s);
    s[0] = static_cast<unsigned>(seed ^ seed >> 32) + set + 1, s[1] = hidden;
    for (unsigned i = 1; i < MTGPDC_N; ++i) s[i] ^= 1812433253 * (s[i - 1] ^ s[i - 1] >> 30) + i;
    states[set].pIdx = set, states[set].k = tables;
  }
  return states;
}

template <class T>
curandStatus_t upload(T* to, const std::vector<T>& from) {
  bool fails = cudaMemcpy(to, from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice);
  return fails ? CURAND_STATUS_INITIALIZATION_FAILED : CURAND_STATUS_SUCCESS;
}
}  // namespace __heddle

inline curandStatus_t curandMakeMTGP32Constants(const mtgp32_params_fast_t sets[], mtgp32_kernel_params_t* tables) {
  return __heddle::upload(tables, __heddle::mtgp_tables(sets));
}

inline curandStatus_t curandMakeMTGP32KernelState(curandStateMtgp32_t* states, mtgp32_params_fast_t sets[],
                                                  mtgp32_kernel_params_t* tables, int count, unsigned long long seed) {
  if (count < 0 || count > CURAND_NUM_MTGP32_PARAMS) return CURAND_STATUS_OUT_OF_RANGE;
  return __heddle::upload(states, __heddle::mtgp_states(sets, tables, count, seed));
}
