# Gives the build tree the shape of a CUDA toolkit, which is what build systems look for. An install is a copy of it.
#
#   bin/             heddle, heddle-nvcc, nvcc, ptxas and the like
#   include/         the CUDA headers, cccl/ and nvtx3/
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
file(GLOB fetched_nvtx CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.deps/nvtx3)
if(fetched_nvtx)
  file(CREATE_LINK ${fetched_nvtx} ${toolkit}/include/nvtx3 SYMBOLIC)
endif()

# These have nothing to hold here, but link lines name them.
foreach(name cudadevrt cufilt culibos nvToolsExt)
  file(CONFIGURE OUTPUT ${HEDDLE_LIB_DIR}/lib${name}.a CONTENT "!<arch>\n")
endforeach()

# What `heddle env` puts on LIBRARY_PATH. If that were lib64/ itself, CMake would leave the folder out of its link
# commands, and a later build from another shell would find NVIDIA's libraries, or none.
file(MAKE_DIRECTORY ${HEDDLE_LIB_DIR}/heddle/link)
foreach(name cudart.so cudart_static.a cudadevrt.a cublas.so cublasLt.so cufft.so curand.so cusolver.so
             cusparse.so nccl.so nvidia-ml.so cuda.so nvrtc.so nvToolsExt.a cufftw.so cufilt.a nvblas.so nvJitLink.so)
  file(CREATE_LINK ../../lib${name} ${HEDDLE_LIB_DIR}/heddle/link/lib${name} SYMBOLIC)
endforeach()

# So that a first build with the usual flags is as quick as later ones.
set(precompile ${PROJECT_SOURCE_DIR}/cmake/Precompile.cmake)
file(GLOB_RECURSE all_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*)
add_custom_command(
  OUTPUT ${toolkit}/preludes.done DEPENDS heddle-nvcc heddle-frontend ${all_headers} ${precompile} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPREFIX=${toolkit} -P ${precompile}
  COMMAND ${CMAKE_COMMAND} -E touch ${toolkit}/preludes.done
  COMMENT "Precompiling the CUDA headers")
option(HEDDLE_PRELUDES "Precompile the CUDA headers in the build tree" ON)
if(HEDDLE_PRELUDES)
  add_custom_target(heddle_preludes ALL DEPENDS ${toolkit}/preludes.done)
endif()

# The Python package, which `heddle exec` puts on Python's path, and the commands' scripts.
file(MAKE_DIRECTORY ${toolkit}/share/heddle)
file(GLOB shared CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/share/heddle/*)
foreach(part ${shared})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${part} ${toolkit}/${part} SYMBOLIC)
endforeach()
