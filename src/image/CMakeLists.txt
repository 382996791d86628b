file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_image STATIC ${sources})
target_link_libraries(heddle_image PUBLIC heddle_support)
