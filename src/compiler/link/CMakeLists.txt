file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_link STATIC ${sources})
target_link_libraries(heddle_link PUBLIC heddle_llvm heddle_support)
