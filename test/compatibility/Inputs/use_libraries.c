// usage: use_libraries MAKER ADDER. An empty name stands for the program itself.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int* (*make[2])(int);
  int (*add[2])(int*, int);
  for (int i = 0; i < 2; ++i) {
    void* library = argc == 3 ? dlopen(*argv[i + 1] ? argv[i + 1] : NULL, RTLD_NOW | RTLD_DEEPBIND) : NULL;
    if (!library) return puts(dlerror());
    make[i] = (int* (*)(int))dlsym(library, "make_number");
    add[i] = (int (*)(int*, int))dlsym(library, "add_and_read");
  }
  int first = add[0](make[0](10), 1);
  printf("apart: %d %d\n", first, add[1](make[1](20), 2));
  printf("together: %d\n", add[1](make[0](30), 3));
  return 0;
}
