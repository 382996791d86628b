add_subdirectory(cpu/engine)

file(GLOB sources CONFIGURE_DEPENDS *.cpp cpu/*.cpp gpu/*.cpp)
add_library(heddle_backend STATIC ${sources})
target_include_directories(heddle_backend SYSTEM PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(heddle_backend PUBLIC heddle_cpu_engine heddle_ptx heddle_support ${CMAKE_DL_LIBS})
