# Finds LLVM 22. Targets that use it link `heddle_llvm`, and those that use clang `heddle_clang` too.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

add_library(heddle_llvm INTERFACE)
target_include_directories(heddle_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(heddle_llvm INTERFACE LLVM)

find_library(HEDDLE_CLANG_LIBRARY NAMES clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
add_library(heddle_clang INTERFACE)
target_link_libraries(heddle_clang INTERFACE ${HEDDLE_CLANG_LIBRARY} heddle_llvm)
target_compile_options(heddle_clang INTERFACE -fno-exceptions $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
# The front end builds clang's Parser and Sema in place, so their layout must be the library's.
target_compile_definitions(heddle_clang INTERFACE $<$<NOT:$<BOOL:${LLVM_ENABLE_ASSERTIONS}>>:NDEBUG>)
