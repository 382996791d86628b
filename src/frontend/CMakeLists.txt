file(GLOB sources CONFIGURE_DEPENDS *.cpp check/*.cpp dialect/*.cpp)
add_executable(heddle-frontend ${sources})
target_link_libraries(heddle-frontend PRIVATE heddle_check_model heddle_nvcc heddle_ptx heddle_run_passes heddle_clang)
set_target_properties(heddle-frontend PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_LIBEXEC_DIR})
