file(GLOB sources CONFIGURE_DEPENDS *.cpp *.S)
add_library(heddle_cpu_engine STATIC ${sources})
target_link_libraries(heddle_cpu_engine PUBLIC heddle_os)
# The coroutine scheduler spends its time here.
set_source_files_properties(warp.cpp PROPERTIES COMPILE_OPTIONS -O2)
# A pipelined product moves every operand through here.
set_source_files_properties(tensor_copy.cpp PROPERTIES COMPILE_OPTIONS -O2)
