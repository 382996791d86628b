# devicelib.bc: the device math library, as bitcode that serves every GPU from sm_52 on.

find_program(HEDDLE_DEVICE_CLANG NAMES clang++ clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(HEDDLE_LLVM_LINK llvm-link HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(HEDDLE_LLVM_OPT opt HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

# The program that links the library decides how floats flush, so that is left open.
set(flags --target=nvptx64-nvidia-cuda -march=sm_52 --cuda-path=/nonexistent -nogpulib -nostdlibinc -std=c++20 -O2
          -Xclang -disable-llvm-passes -ffp-contract=off -fno-math-errno -Xclang -fdenormal-fp-math-f32=dynamic
          -fno-exceptions -fno-convergent-functions -Wall -Wextra -Wno-bitwise-instead-of-logical
          $<$<BOOL:${HEDDLE_WERROR}>:-Werror>)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB headers CONFIGURE_DEPENDS *.h ${PROJECT_SOURCE_DIR}/include/heddle/packed_operations.def)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${name}.bc DEPENDS ${source} ${headers} VERBATIM COMMAND_EXPAND_LISTS
                     COMMAND ${HEDDLE_DEVICE_CLANG} ${flags} -emit-llvm -c ${source} -o ${name}.bc)
  list(APPEND parts ${name}.bc)
endforeach()

# Not -O2, which would settle `__nvvm_reflect` and `__builtin_constant_p` before the caller is known.
# SimplifyCFG comes first, or InstCombine would move the operands of a `select` into its arms.
set(passes "always-inline,function(lower-expect,sroa,simplifycfg,early-cse,instcombine<no-verify-fixpoint>),globaldce")
set(library ${HEDDLE_LIB_DIR}/heddle/devicelib.bc)
add_custom_command(
  OUTPUT ${library} DEPENDS ${parts} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E make_directory ${HEDDLE_LIB_DIR}/heddle
  COMMAND ${HEDDLE_LLVM_LINK} ${parts} -o whole.bc
  COMMAND ${HEDDLE_LLVM_OPT} -passes=${passes} whole.bc -o ${library})
add_custom_target(heddle_devicelib ALL DEPENDS ${library})
