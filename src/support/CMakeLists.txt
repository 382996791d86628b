file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_support STATIC ${sources})
