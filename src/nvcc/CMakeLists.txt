file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(heddle_nvcc STATIC ${sources})
target_link_libraries(heddle_nvcc PUBLIC heddle_image heddle_os ${CMAKE_DL_LIBS})
set_source_files_properties(toolkit.cpp PROPERTIES COMPILE_DEFINITIONS
  "HEDDLE_VERSION=\"${PROJECT_VERSION}\";HEDDLE_LLVM_PROGRAMS=\"${LLVM_TOOLS_BINARY_DIR}\";HEDDLE_LLVM_LIBRARIES=\"${LLVM_LIBRARY_DIR}\"")


add_executable(heddle-nvcc main.cpp)
target_link_libraries(heddle-nvcc PRIVATE heddle_nvcc)
set_target_properties(heddle-nvcc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BIN_DIR})
add_dependencies(heddle-nvcc heddle-frontend heddle_devicelib)
