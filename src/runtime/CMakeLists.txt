file(GLOB sources CONFIGURE_DEPENDS *.cpp calls/*.cpp api/*.cpp driver_api/*.cpp)
add_library(heddle_runtime OBJECT ${sources})
target_link_libraries(heddle_runtime PUBLIC heddle_backend heddle_image)
