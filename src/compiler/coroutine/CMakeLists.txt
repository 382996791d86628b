file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_coroutine STATIC ${sources})
target_link_libraries(heddle_coroutine PUBLIC heddle_thread_ir)
