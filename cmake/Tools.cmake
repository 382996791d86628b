# A tool, the checker or the profiler, is a part of the runtime that sleeps until `__heddle_start_NAME()` is called.
# A statically linked program holds it only if something calls that. heddle-nvcc links lib/heddle/libstart_NAME.a,
# which does so before any other constructor.
#
# The sources become the library heddle_NAME, which src/runtime/CMakeLists.txt must list.
function(heddle_tool name)
  add_library(heddle_${name} STATIC ${ARGN})
  target_link_libraries(heddle_${name} PUBLIC heddle_backend)

  set(starter ${CMAKE_CURRENT_BINARY_DIR}/start_${name}.c)
  file(CONFIGURE OUTPUT ${starter} CONTENT [[
void __heddle_start_@name@(void);
__attribute__((constructor(101))) static void start(void) { __heddle_start_@name@(); }
]])
  add_library(start_${name} STATIC ${starter})
  set_target_properties(start_${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR}/heddle)
  add_dependencies(cudart_static start_${name})
endfunction()
