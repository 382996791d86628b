add_executable(heddle-run-ptx run_ptx.cpp)
target_link_libraries(heddle-run-ptx PRIVATE heddle_cpu_engine heddle_ptx)
target_compile_definitions(heddle-run-ptx PRIVATE HEDDLE_BUILD_DIR="${PROJECT_BINARY_DIR}")
set_target_properties(heddle-run-ptx PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
add_dependencies(heddle-run-ptx heddle-kernelc)

set(check ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py check --runner $<TARGET_FILE:heddle-run-ptx>)
add_test(NAME fuzz-instructions COMMAND ${check})
add_test(NAME fuzz-instructions-coroutine COMMAND ${check} --scheduler coroutine)
add_test(NAME fuzz-instructions-quick COMMAND ${check} --tier quick)
add_test(NAME fuzz-instructions-coroutine-quick COMMAND ${check} --scheduler coroutine --tier quick)
add_test(NAME fuzz-instructions-flushing COMMAND ${check} --flushing)
add_custom_target(fuzz-instructions-long COMMAND ${check} --all COMMAND ${check} --all --scheduler coroutine
                  COMMAND ${check} --all --tier quick COMMAND ${check} --all --scheduler coroutine --tier quick
                  COMMAND ${check} --all --flushing DEPENDS heddle-run-ptx USES_TERMINAL)
