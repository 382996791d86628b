add_executable(fuzz-source-runner reference.cpp runner.cpp)
target_link_libraries(fuzz-source-runner PRIVATE fuzz_in_process)
# The reference's kernels are loaded from a library, and call back.
target_link_options(fuzz-source-runner PRIVATE LINKER:--export-dynamic-symbol=reference_*)
set_target_properties(fuzz-source-runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)

set(fuzz ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py --build ${PROJECT_BINARY_DIR} --host-compiler
         ${CMAKE_CXX_COMPILER})
add_test(NAME fuzz-source COMMAND ${fuzz} --count 400)
add_custom_target(fuzz-source-long COMMAND ${fuzz} --count 10000 --keep-going
                  DEPENDS fuzz-source-runner heddle_preludes USES_TERMINAL)
