// The start of the file that is four programs. See cmake/OneProgram.cmake.
#include <string_view>

int kernelc_main(int argc, char** argv);
int opt_main(int argc, char** argv);
int lld_main(int argc, char** argv);
extern "C" int __real_main(int argc, char** argv);  // The front end's.

extern "C" int __wrap_main(int argc, char** argv) {
  std::string_view path = argc ? argv[0] : "";
  std::string_view name = path.substr(path.rfind('/') + 1);
  if (name == "heddle-frontend") return __real_main(argc, argv);
  if (name == "heddle-opt") return opt_main(argc, argv);
  if (name == "ld.lld" || name == "ld") return lld_main(argc, argv);
  return kernelc_main(argc, argv);
}
