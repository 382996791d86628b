# Gives the build tree the shape of a CUDA toolkit, which is what build systems look for. An install is a copy of it.
#
#   bin/             heddle, heddle-nvcc, nvcc
#   include/         the CUDA headers, and cccl/
#   lib/, lib64/     the runtime; heddle/ has the device library and the precompiled preludes
#   libexec/heddle/  the front end and the kernel compiler
#   nvvm/libdevice/  only a mark by which CMake knows a toolkit

set(toolkit ${PROJECT_BINARY_DIR})
if(IS_SYMLINK ${toolkit}/include)
  file(REMOVE ${toolkit}/include)
endif()
file(MAKE_DIRECTORY ${HEDDLE_BIN_DIR} ${HEDDLE_LIB_DIR} ${toolkit}/include)
file(CREATE_LINK lib ${toolkit}/lib64 SYMBOLIC)
file(CREATE_LINK heddle-nvcc ${HEDDLE_BIN_DIR}/nvcc SYMBOLIC)
file(WRITE ${toolkit}/nvvm/libdevice/README "Build systems know a CUDA toolkit by this folder. See lib/heddle/devicelib.bc.\n")

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*)
file(GLOB fetched_cccl CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.deps/cccl)
set(HEDDLE_CCCL_DIR "" CACHE PATH "The folder with cub/, cuda/, nv/ and thrust/, if not the one that make fetches")
if(NOT HEDDLE_CCCL_DIR)
  set(HEDDLE_CCCL_DIR ${fetched_cccl})
endif()
foreach(header ${headers})
  cmake_path(GET header FILENAME name)
  file(CREATE_LINK ${header} ${toolkit}/include/${name} SYMBOLIC)
endforeach()
if(HEDDLE_CCCL_DIR)
  file(CREATE_LINK ${HEDDLE_CCCL_DIR} ${toolkit}/include/cccl SYMBOLIC)
endif()

# Device-side launches need no library here, but link lines name this one.
file(CONFIGURE OUTPUT ${HEDDLE_LIB_DIR}/libcudadevrt.a CONTENT "!<arch>\n")

# So that a first build with the usual flags is as quick as later ones.
set(precompile ${PROJECT_SOURCE_DIR}/cmake/Precompile.cmake)
file(GLOB_RECURSE all_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*)
add_custom_command(
  OUTPUT ${toolkit}/preludes.done DEPENDS heddle-nvcc heddle-frontend ${all_headers} ${precompile} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPREFIX=${toolkit} -P ${precompile}
  COMMAND ${CMAKE_COMMAND} -E touch ${toolkit}/preludes.done
  COMMENT "Precompiling the CUDA headers")
add_custom_target(heddle_preludes ALL DEPENDS ${toolkit}/preludes.done)
