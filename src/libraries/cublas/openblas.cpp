#include "libraries/cublas/openblas.h"

#include "libraries/common.h"

namespace heddle::cublas {
namespace {

constexpr const char* kSoname = "libopenblas.so.0";

struct Library {
  void* handle = dlopen(kSoname, RTLD_NOW | RTLD_NOLOAD);
  bool is_the_programs = handle;

  Library() {
    // Read through a volatile, since conda rewrites the prefix inside the binary.
    const char* volatile where_built = HEDDLE_OPENBLAS;
    if (!handle) handle = dlopen(kSoname, RTLD_NOW);
    if (!handle && where_built[0] == '/') handle = dlopen(where_built, RTLD_NOW);
  }
};

const Library& library() {
  static const Library loaded;
  return loaded;
}

}  // namespace

bool load_openblas() {
  if (!library().handle)
    libraries::hint(std::string("on a CPU, cuBLAS needs OpenBLAS, and ") + kSoname +
                    " is missing; install Debian's libopenblas0 or conda-forge's libopenblas");
  return library().handle;
}

void limit_openblas_threads(unsigned count) {
  static std::once_flag once;
  std::call_once(once, [&] {
    if (library().is_the_programs) return;
    reinterpret_cast<void (*)(int)>(openblas_symbol("openblas_set_num_threads"))(int(count));
  });
}

void* openblas_symbol(const std::string& name) {
  void* symbol = dlsym(library().handle, name.c_str());
  assert(symbol && "every build of OpenBLAS has the BLAS routines");
  return symbol;
}

}  // namespace heddle::cublas
