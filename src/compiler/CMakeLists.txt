add_library(heddle_thread_ir STATIC thread_ir.cpp)
target_link_libraries(heddle_thread_ir PUBLIC heddle_llvm heddle_support)

add_subdirectory(lower)
add_subdirectory(coroutine)
add_subdirectory(simd)
