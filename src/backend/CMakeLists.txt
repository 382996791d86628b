add_subdirectory(cpu/engine)

# The interface, and the GPU back end. Whatever links this defines `find_cpu_devices`, or links the CPU back end.
file(GLOB sources CONFIGURE_DEPENDS *.cpp gpu/*.cpp)
add_library(heddle_backend STATIC ${sources})
target_link_libraries(heddle_backend PUBLIC heddle_headers heddle_ptx heddle_os)

file(GLOB sources CONFIGURE_DEPENDS cpu/*.cpp)
add_library(heddle_cpu_backend STATIC ${sources})
target_link_libraries(heddle_cpu_backend PUBLIC heddle_backend heddle_cpu_engine heddle_image)
