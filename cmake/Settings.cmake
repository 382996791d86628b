# Flags and output folders for every target. The build tree has the shape of an install.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Asserts stay on. The hot code is what Heddle generates, so -O1 costs users little and shortens the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O1")

set(HEDDLE_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(HEDDLE_LIB_DIR ${PROJECT_BINARY_DIR}/lib)
set(HEDDLE_LIBEXEC_DIR ${PROJECT_BINARY_DIR}/libexec/heddle)

# The tools find LLVM where they were built against it, which a conda prefix needs.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_INSTALL_MESSAGE NEVER)

# -fPIC for programs too, since a precompiled header serves only sources with the same flags.
add_compile_options(-fPIC -Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections
                    $<$<BOOL:${HEDDLE_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR}/src)

# The CUDA headers that programs see.
add_library(heddle_headers INTERFACE)
target_include_directories(heddle_headers SYSTEM INTERFACE ${PROJECT_SOURCE_DIR}/include)
