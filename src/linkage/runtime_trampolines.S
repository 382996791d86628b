#define HEDDLE_API runtime
#include "linkage/trampolines.inc"
