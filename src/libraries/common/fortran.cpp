#include "libraries/common/fortran.h"

#include <dlfcn.h>

#include <algorithm>
#include <list>

#include "abi/entry_table.h"
#include "libraries/common/cpu.h"
#include "libraries/common/word.h"
#include "os/loader.h"

namespace heddle::libraries {
namespace {

constexpr const char* kSoname = "libopenblas.so.0";

/// A self-contained install has one. Wherever a CPU computes, that install's runtime is loaded and knows the way.
void* open_bundled() {
  void* runtime = dlopen(abi::kRuntimeLibrary, RTLD_NOW | RTLD_NOLOAD);
  if (!runtime) return nullptr;
  std::filesystem::path libraries = os::file_holding(dlsym(runtime, abi::kOpenFunction)).parent_path();
  return dlopen((libraries / "heddle/blas" / kSoname).c_str(), RTLD_NOW);
}

struct Library {
  void* handle = dlopen(kSoname, RTLD_NOW | RTLD_NOLOAD);
  bool is_the_programs = handle;

  Library() {
    // Read through a volatile, since conda rewrites the prefix inside the binary.
    const char* volatile where_built = HEDDLE_OPENBLAS;
    if (!handle) handle = open_bundled();
    if (!handle) handle = dlopen(kSoname, RTLD_NOW);
    if (!handle && where_built[0] == '/') handle = dlopen(where_built, RTLD_NOW);
  }
};

const Library& library() {
  static const Library loaded;
  return loaded;
}

}  // namespace

bool load_openblas(const std::string& for_whom) {
  if (!library().handle)
    hint("on a CPU, " + for_whom + " needs OpenBLAS, and " + kSoname +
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
  if (!symbol)
    throw Cpu::Fault{"needs " + name + ", which this OpenBLAS lacks; install one that is built with LAPACK",
                     cudaErrorNotSupported};
  return symbol;
}

std::string routine_name(cudaDataType type, std::string_view stem) {
  return "sdcz"[2 * is_complex(type) + is_double(type)] + std::string(stem);
}

double Fortran::result(cudaDataType type, std::vector<FortranArgument> arguments) const {
  uint64_t words[kMostWords];
  std::ranges::fill(words, 1);  // After the arguments, Fortran takes the length of each letter.
  std::list<std::vector<std::complex<double>>> memory;
  auto allocate = [&](const Workspace& workspace) {
    size_t bytes = std::max<int64_t>(workspace.count, 1) * bytes_of(workspace.type);
    return memory.emplace_back(bytes / sizeof(std::complex<double>) + 1).data();
  };
  std::vector<std::pair<FortranArgument*, uint64_t*>> unsized;
  uint64_t* word = words;
  for (FortranArgument& argument : arguments) {
    if (argument.workspace.type != kUntyped) argument.pointer = allocate(argument.workspace);
    *word++ = Word(argument.is_number ? &argument.number : argument.pointer).bits;
    if (argument.workspace.type == kUntyped || argument.workspace.count >= 0) continue;
    unsized.emplace_back(&argument, word - 1);
    argument.number = -1;
    *word++ = Word(&argument.number).bits;
  }
  if (!unsized.empty()) call_with<void>(function_, words);
  for (auto [argument, place] : unsized) {
    // A length comes back as an element, and a float may have rounded it down.
    argument->number = int(load(argument->pointer, argument->workspace.type).real() * (1 + 0x1p-22)) + 1;
    *place = Word(allocate({argument->workspace.type, argument->number})).bits;
  }
  return type == CUDA_R_32F ? call_with<float>(function_, words) : call_with<double>(function_, words);
}

}  // namespace heddle::libraries
