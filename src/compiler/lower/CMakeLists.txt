file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_lower STATIC ${sources})
target_link_libraries(heddle_lower PUBLIC heddle_check_model heddle_profile_model heddle_ptx heddle_thread_ir)
