file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_guards STATIC ${sources})
target_link_libraries(heddle_guards PUBLIC heddle_thread_ir)
