# Stands in for NVIDIA's driver. See stand_in.cpp.
add_library(stand_in_driver SHARED stand_in.cpp)
target_link_libraries(stand_in_driver PRIVATE heddle_runtime heddle_cpu_backend)
target_link_options(stand_in_driver PRIVATE LINKER:--gc-sections LINKER:--no-undefined LINKER:-Bsymbolic
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/stand_in.map)
set_target_properties(stand_in_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
