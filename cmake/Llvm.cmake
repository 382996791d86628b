# Finds LLVM 22. Targets that use it link `heddle_llvm`, and those that use clang `heddle_clang` too.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

add_library(heddle_llvm INTERFACE)
target_include_directories(heddle_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

add_library(heddle_clang INTERFACE)
target_compile_options(heddle_clang INTERFACE -fno-exceptions $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
# The front end builds clang's Parser and Sema in place, so their layout must be the library's.
target_compile_definitions(heddle_clang INTERFACE $<$<NOT:$<BOOL:${LLVM_ENABLE_ASSERTIONS}>>:NDEBUG>)

if(HEDDLE_SELF_CONTAINED)
  # By file, since clang's own CMake targets ask for the shared LLVM. lld takes what is used, in any order.
  file(GLOB llvm_libraries ${LLVM_LIBRARY_DIR}/libLLVM*.a)
  list(APPEND llvm_libraries ${LLVM_LIBRARY_DIR}/libz.a ${LLVM_LIBRARY_DIR}/libzstd.a)
  file(GLOB clang_libraries ${LLVM_LIBRARY_DIR}/libclang*.a)
  list(FILTER clang_libraries EXCLUDE REGEX "/libclang(Tidy|Daemon|d)[^/]*$")
else()
  set(llvm_libraries LLVM)
  find_library(HEDDLE_CLANG_LIBRARY NAMES clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
  set(clang_libraries ${HEDDLE_CLANG_LIBRARY})
endif()
target_link_libraries(heddle_llvm INTERFACE ${llvm_libraries})
target_link_libraries(heddle_clang INTERFACE ${clang_libraries} heddle_llvm)
