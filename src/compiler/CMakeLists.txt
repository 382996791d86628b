add_library(heddle_run_passes STATIC run_passes.cpp)
target_link_libraries(heddle_run_passes PUBLIC heddle_llvm)

add_library(heddle_thread_ir STATIC flushing_add.cpp promote_variables.cpp thread_ir.cpp)
target_link_libraries(heddle_thread_ir PUBLIC heddle_run_passes heddle_support)

add_library(heddle_target STATIC target.cpp)
target_link_libraries(heddle_target PUBLIC heddle_llvm heddle_support)

add_subdirectory(lower)
add_subdirectory(guards)
add_subdirectory(coroutine)
add_subdirectory(simd)
add_subdirectory(waits)
add_subdirectory(link)
add_subdirectory(quick)

add_library(heddle_compiler STATIC chain_products.cpp choose_tier.cpp clean_up.cpp command_line.cpp compile.cpp cut_long_blocks.cpp
                                   flush_marks.cpp fold_block_shape.cpp fold_space_tests.cpp group_products.cpp inline_calls.cpp
                                   pipeline.cpp)
target_link_libraries(heddle_compiler PUBLIC heddle_coroutine heddle_simd heddle_waits heddle_guards heddle_lower
                                             heddle_quick heddle_ptx heddle_os)

foreach(program kernelc opt)
  if(HEDDLE_SELF_CONTAINED)  # See cmake/OneProgram.cmake.
    add_library(heddle-${program} OBJECT ${program}_main.cpp)
  else()
    add_executable(heddle-${program} ${program}_main.cpp)
  endif()
  target_link_libraries(heddle-${program} PRIVATE heddle_compiler)
  # The build ID is part of the kernel cache's keys.
  target_link_options(heddle-${program} PRIVATE LINKER:--build-id)
  set_target_properties(heddle-${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_LIBEXEC_DIR})
endforeach()
target_sources(heddle-kernelc PRIVATE server.cpp)
