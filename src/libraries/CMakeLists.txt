# The CUDA libraries. Each is built as libNAME.so and libNAME_static.a.

function(heddle_cuda_library name)
  add_library(${name} SHARED ${ARGN})
  add_library(${name}_static STATIC ${ARGN})
  target_link_libraries(${name} PRIVATE cudart)
  target_link_options(${name} PRIVATE LINKER:--gc-sections LINKER:--no-undefined
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${name} PROPERTIES SOVERSION heddle.1 BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  set_target_properties(${name} ${name}_static PROPERTIES LINKER_LANGUAGE CXX ARCHIVE_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR}
                                                          LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR})
  if(HEDDLE_SELF_CONTAINED)
    heddle_seal(${name}_static)
  endif()
endfunction()

function(heddle_library_objects name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${name}_objects OBJECT ${sources})
  target_include_directories(${name}_objects SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/include)
endfunction()

# These compute in host code, and each has a copy of what they share. See abi/library_work.h.
function(heddle_host_library name)
  heddle_library_objects(${name})
  heddle_cuda_library(${name} $<TARGET_OBJECTS:${name}_objects> $<TARGET_OBJECTS:common_objects>)
endfunction()

heddle_library_objects(common)
target_sources(common_objects PRIVATE ../os/loader.cpp ../os/process.cpp)
find_library(HEDDLE_OPENBLAS libopenblas.so.0)
set_source_files_properties(common/fortran.cpp PROPERTIES COMPILE_DEFINITIONS HEDDLE_OPENBLAS="${HEDDLE_OPENBLAS}")

foreach(name cublas cusolver cusparse nccl nvidia-ml)
  heddle_host_library(${name})
endforeach()
file(MAKE_DIRECTORY ${HEDDLE_LIB_DIR})
file(CREATE_LINK libcublas.so ${HEDDLE_LIB_DIR}/libcublasLt.so SYMBOLIC)
file(CREATE_LINK libcublas_static.a ${HEDDLE_LIB_DIR}/libcublasLt_static.a SYMBOLIC)
file(CONFIGURE OUTPUT ${HEDDLE_LIB_DIR}/libnvblas.so CONTENT "INPUT(-l:libopenblas.so.0)\n")

add_executable(nvidia-smi nvidia-smi/main.cpp $<TARGET_OBJECTS:nvidia-ml_objects> $<TARGET_OBJECTS:common_objects>)
target_include_directories(nvidia-smi SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(nvidia-smi PRIVATE cudart_static)
set_target_properties(nvidia-smi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BIN_DIR})
set_source_files_properties(nvidia-ml/nvml.cpp nvidia-smi/main.cpp PROPERTIES COMPILE_DEFINITIONS
                            HEDDLE_VERSION="${PROJECT_VERSION}")
install(TARGETS nvidia-smi RUNTIME DESTINATION bin)
configure_file(nvidia-smi/device_query ${HEDDLE_BIN_DIR}/__nvcc_device_query COPYONLY)
install(PROGRAMS ${HEDDLE_BIN_DIR}/__nvcc_device_query DESTINATION bin)

file(GLOB pocketfft CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.deps/pocketfft/pocketfft_hdronly.h)
if(pocketfft)
  heddle_host_library(cufft)
  target_include_directories(cufft_objects SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/.deps)
  # A line's bits must not depend on whether it ran in a vector, and a stream may still be at work as the process exits.
  set_source_files_properties(cufft/transform.cpp PROPERTIES COMPILE_OPTIONS
                              "-O2;-ffp-contract=off;-fno-c++-static-destructors")
  heddle_library_objects(cufftw)
  heddle_cuda_library(cufftw $<TARGET_OBJECTS:cufftw_objects>)
  target_link_libraries(cufftw PRIVATE cufft)
  install(FILES ${PROJECT_SOURCE_DIR}/.deps/pocketfft/LICENSE.md DESTINATION share/doc/heddle RENAME LICENSE.pocketfft)
else()
  message(WARNING "cuFFT is left out, since there is no .deps/pocketfft. scripts/fetch-headers fetches it.")
endif()

# These are made of the toolkit's own parts, and two run the front end, which they find beside them. So they have no
# static form.
foreach(name nvrtc nvvm nvJitLink)
  string(TOLOWER ${name} folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} SHARED ${sources})
  target_include_directories(${name} SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE heddle_nvcc heddle_ptx ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:--gc-sections LINKER:--no-undefined LINKER:--exclude-libs=ALL)
  set_target_properties(${name} PROPERTIES SOVERSION heddle.1 LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR})
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/nvvm/include ${PROJECT_BINARY_DIR}/nvvm/lib64)
file(CREATE_LINK ../../include/nvvm.h ${PROJECT_BINARY_DIR}/nvvm/include/nvvm.h SYMBOLIC)
file(CREATE_LINK ../../lib/libnvvm.so ${PROJECT_BINARY_DIR}/nvvm/lib64/libnvvm.so SYMBOLIC)
file(CREATE_LINK ../../libnvrtc.so ${HEDDLE_LIB_DIR}/heddle/exec/libnvrtc.so.13 SYMBOLIC)

# cuRAND is a CUDA program, built by heddle-nvcc, so the same code runs on either back end.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/curand/curand.cu)
add_custom_command(
  OUTPUT curand.o DEPENDS ${source} curand/tasks.h ${headers} heddle-nvcc heddle-frontend ${HEDDLE_LIB_DIR}/heddle/devicelib.bc VERBATIM
  COMMAND heddle-nvcc -ccbin ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -Xcompiler -fPIC -c ${source} -o curand.o)
heddle_library_objects(curand)
file(GLOB sobol_numbers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.deps/sobol/numbers.inc)
if(sobol_numbers)
  target_include_directories(curand_objects SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/.deps)
  set_source_files_properties(curand/sobol.cpp PROPERTIES COMPILE_DEFINITIONS HEDDLE_HAS_SOBOL)
  install(FILES ${PROJECT_SOURCE_DIR}/.deps/sobol/LICENSE DESTINATION share/doc/heddle RENAME LICENSE.sobol)
endif()
heddle_cuda_library(curand curand.o $<TARGET_OBJECTS:curand_objects>)
