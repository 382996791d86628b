file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_quick STATIC ${sources})
target_link_libraries(heddle_quick PUBLIC heddle_link heddle_target)
