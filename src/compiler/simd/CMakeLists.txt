file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_simd STATIC ${sources})
target_link_libraries(heddle_simd PUBLIC heddle_thread_ir)
