// A program's first call is usually to register its device code, which says where Heddle was when it was built.
#include "linkage/connect.h"

extern "C" void** __cudaRegisterFatBinary(const void* wrapper) {
  heddle_thin_connect(wrapper);
  return heddle::linkage::find_entry<decltype(__cudaRegisterFatBinary)>("__cudaRegisterFatBinary")(wrapper);
}
