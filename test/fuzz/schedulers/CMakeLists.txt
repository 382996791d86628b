add_library(fuzz_in_process STATIC in_process.cpp)
target_link_libraries(fuzz_in_process PUBLIC heddle_compiler heddle_cpu_engine)

add_executable(fuzz-schedulers arena.cpp generate_control.cpp generate_memory.cpp generate_roles.cpp generator.cpp
                               main.cpp program.cpp)
target_link_libraries(fuzz-schedulers PRIVATE fuzz_in_process)
set_target_properties(fuzz-schedulers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)

add_test(NAME fuzz-schedulers COMMAND fuzz-schedulers --count=150)
add_custom_target(fuzz-schedulers-long COMMAND fuzz-schedulers --count=10000 --keep-going USES_TERMINAL)
