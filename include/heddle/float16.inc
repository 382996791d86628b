// What cuda_fp16.h and cuda_bf16.h have in common, which is nearly everything. Each defines these first:
//
//   __HEDDLE_NAME(prefix, suffix)        the format's word, `half` or `bfloat16`, between two others
//   __HEDDLE_TO_OWN_PAIR                 the one name that has that word twice
//   __HEDDLE_ONE, __HEDDLE_TWO           the types of one value and of a pair, and with _RAW their plain structs
//   __HEDDLE_OTHER                       the other 16-bit type
//   __HEDDLE_FORMAT, __HEDDLE_ARITHMETIC conversions and arithmetic on bits
//   __HEDDLE_PTX_TYPE                    its name in PTX
//   __HEDDLE_WITH_FUSING                 if it has instructions that add and multiply with no rounding named
//   __HEDDLE_WITH_...                    unless the program has turned that part off

#include "float16_types.inc"

#include "float16_conversions.inc"

#include "float16_arithmetic.inc"

#undef __HEDDLE_NAME
#undef __HEDDLE_TO_OWN_PAIR
#undef __HEDDLE_ONE
#undef __HEDDLE_ONE_RAW
#undef __HEDDLE_TWO
#undef __HEDDLE_TWO_RAW
#undef __HEDDLE_OTHER
#undef __HEDDLE_FORMAT
#undef __HEDDLE_ARITHMETIC
#undef __HEDDLE_PTX_TYPE
#undef __HEDDLE_WITH_FUSING
#undef __HEDDLE_WITH_CONVERSIONS
#undef __HEDDLE_WITH_OPERATORS
#undef __HEDDLE_WITH_PAIR_OPERATORS
