file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_os STATIC ${sources})
find_package(Threads REQUIRED)
target_link_libraries(heddle_os PUBLIC heddle_support Threads::Threads ${CMAKE_DL_LIBS})
