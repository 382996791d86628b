file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_waits STATIC ${sources})
target_link_libraries(heddle_waits PUBLIC heddle_thread_ir)
