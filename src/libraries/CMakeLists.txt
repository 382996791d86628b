# The CUDA libraries. They are CUDA programs on the public API, built by heddle-nvcc, so they run on either back end.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/curand/curand.cu)
add_custom_command(
  OUTPUT curand.o DEPENDS ${source} ${headers} heddle-nvcc heddle-frontend ${HEDDLE_LIB_DIR}/heddle/devicelib.bc VERBATIM
  COMMAND heddle-nvcc -std=c++20 -O2 -arch=compute_60 -c ${source} -o curand.o)

add_library(curand STATIC curand.o)
set_target_properties(curand PROPERTIES LINKER_LANGUAGE CXX ARCHIVE_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR})
add_custom_command(TARGET curand POST_BUILD VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E create_symlink libcurand.a ${HEDDLE_LIB_DIR}/libcurand_static.a)
