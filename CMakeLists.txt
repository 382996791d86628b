cmake_minimum_required(VERSION 3.25)
project(Heddle VERSION 0.1.0 LANGUAGES C CXX ASM)

option(HEDDLE_WERROR "Treat compiler warnings as errors" OFF)
option(HEDDLE_TESTS "Build the tests" ON)

include(cmake/Settings.cmake)
include(cmake/Llvm.cmake)
include(cmake/Tools.cmake)

add_subdirectory(src/support)
add_subdirectory(src/image)
add_subdirectory(src/ptx)
add_subdirectory(src/compiler)
add_subdirectory(src/backend)
add_subdirectory(src/runtime)
add_subdirectory(src/check)
add_subdirectory(src/profile)
add_subdirectory(src/devicelib)
add_subdirectory(src/frontend)
add_subdirectory(src/nvcc)
add_subdirectory(src/cli)
add_subdirectory(src/libraries)

include(cmake/Toolkit.cmake)
include(cmake/Install.cmake)

if(HEDDLE_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

include(cmake/PrecompiledHeaders.cmake)
heddle_precompile_below(${PROJECT_SOURCE_DIR})
