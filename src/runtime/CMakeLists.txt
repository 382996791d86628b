file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp driver_api/*.cpp)
add_library(heddle_runtime OBJECT ${sources})
target_link_libraries(heddle_runtime PUBLIC heddle_backend heddle_image)
set_source_files_properties(instance.cpp PROPERTIES COMPILE_DEFINITIONS HEDDLE_VERSION="${PROJECT_VERSION}")

# A program names one library, so each holds everything that the runtime needs.
set(objects)
foreach(part heddle_runtime heddle_check heddle_profile heddle_profile_model heddle_backend
             heddle_cpu_engine heddle_image heddle_ptx heddle_support)
  list(APPEND objects $<TARGET_OBJECTS:${part}>)
endforeach()

add_library(cudart_static STATIC ${objects})
add_library(cudart SHARED ${objects})
target_link_options(cudart PRIVATE LINKER:--gc-sections LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Not NVIDIA's soname, so that a program built here never loads NVIDIA's library, which cannot read its device code.
set_target_properties(cudart PROPERTIES SOVERSION heddle.1)

# The driver API alone. It binds its own calls, since NVIDIA's runtime may be in the process. Only `heddle exec` shows it
# to a program as libcuda.so.1.
add_library(cuda SHARED ${objects})
target_link_options(cuda PRIVATE LINKER:--gc-sections LINKER:--no-undefined LINKER:-Bsymbolic
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/driver_api/exports.map)
set_target_properties(cuda PROPERTIES SOVERSION heddle.1)
file(MAKE_DIRECTORY ${HEDDLE_LIB_DIR}/heddle/exec)
file(CREATE_LINK ../../libcuda.so ${HEDDLE_LIB_DIR}/heddle/exec/libcuda.so.1 SYMBOLIC)

find_package(Threads REQUIRED)
foreach(library cudart_static cudart cuda)
  target_include_directories(${library} SYSTEM INTERFACE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${library} PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${library} PROPERTIES LINKER_LANGUAGE CXX ARCHIVE_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR}
                                              LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR})
endforeach()
