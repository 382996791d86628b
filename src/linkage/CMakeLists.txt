# The libraries that programs link and load. docs/architecture.md has the picture.

# The functions of the public interface, as rows.
set(entries ${CMAKE_CURRENT_BINARY_DIR}/entries.def)
set(defining $<TARGET_OBJECTS:heddle_runtime> $<TARGET_OBJECTS:heddle_check> $<TARGET_OBJECTS:heddle_profile>)
add_custom_command(
  OUTPUT entries.done BYPRODUCTS ${entries} DEPENDS ${defining} ListEntries.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${defining}" -DOUTPUT=${entries}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/ListEntries.cmake
  COMMAND ${CMAKE_COMMAND} -E touch entries.done)
add_custom_target(heddle_entries DEPENDS entries.done)
add_dependencies(heddle_entries heddle_runtime heddle_check heddle_profile)

add_library(heddle_entry_table OBJECT entry_table.cpp)
add_library(heddle_trampolines OBJECT runtime_trampolines.S driver_trampolines.S)
foreach(user heddle_entry_table heddle_trampolines)
  add_dependencies(${user} heddle_entries)
  target_include_directories(${user} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

# libheddle.so.1 has a C++ runtime of its own, so that it suits a program or a Python that brings another.
add_library(heddle_library SHARED open.cpp)
target_link_libraries(heddle_library PRIVATE heddle_entry_table heddle_runtime heddle_cpu_backend
                      "$<LINK_LIBRARY:WHOLE_ARCHIVE,heddle_check,heddle_profile>")
target_link_options(heddle_library PRIVATE -static-libstdc++ LINKER:--gc-sections LINKER:--no-undefined
                    LINKER:-z,nodelete LINKER:-z,now LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/open.map)
set_target_properties(heddle_library PROPERTIES OUTPUT_NAME heddle SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR})

# What stands behind the trampolines: the search for that library, and a core with the GPU back end alone to fall back
# on. It becomes one object whose symbols are local, since the core's functions have the trampolines' names.
set(kept heddle_thin_connect heddle_thin_find __heddle_header_path)
add_executable(heddle_thin_core connect.cpp fallback.cpp first_release.cpp)
target_link_libraries(heddle_thin_core PRIVATE heddle_entry_table heddle_runtime)
target_include_directories(heddle_thin_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(heddle_thin_core PRIVATE HEDDLE_BUILD_DIR="${PROJECT_BINARY_DIR}")
list(TRANSFORM kept PREPEND LINKER:-u, OUTPUT_VARIABLE roots)
target_link_options(heddle_thin_core PRIVATE -r -nostdlib ${roots} LINKER:--gc-sections LINKER:--force-group-allocation)
list(TRANSFORM kept PREPEND --keep-global-symbol=)
add_custom_command(OUTPUT thin_core.o DEPENDS heddle_thin_core VERBATIM
                   COMMAND ${CMAKE_OBJCOPY} ${kept} $<TARGET_FILE:heddle_thin_core> thin_core.o)
add_custom_target(heddle_thin_object DEPENDS thin_core.o)

add_library(heddle_thin_wrappers OBJECT checked_code.cpp registration.cpp)
set(thin $<TARGET_OBJECTS:heddle_trampolines> $<TARGET_OBJECTS:heddle_thin_wrappers> thin_core.o)

add_library(cudart_static STATIC ${thin})
add_library(cudart SHARED ${thin})
target_link_options(cudart PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/runtime_exports.map)

# The driver API alone, under Heddle's name and under NVIDIA's. Only `heddle exec` and `import heddle` show a program the
# second. It has NVIDIA's soname, so that once it is loaded it answers to that name whatever the library path is.
foreach(library cuda cuda_stand_in)
  add_library(${library} SHARED ${thin})
  target_link_options(${library} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/driver_exports.map)
endforeach()
file(MAKE_DIRECTORY ${HEDDLE_LIB_DIR}/heddle/exec)

find_package(Threads REQUIRED)
foreach(library cudart_static cudart cuda cuda_stand_in)
  add_dependencies(${library} heddle_library heddle_thin_object)
  target_link_libraries(${library} PUBLIC heddle_headers Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${library} PROPERTIES LINKER_LANGUAGE CXX ARCHIVE_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR}
                                              LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR})
endforeach()
foreach(library cudart cuda cuda_stand_in)
  target_link_options(${library} PRIVATE LINKER:--gc-sections LINKER:--no-undefined)
endforeach()
# Not NVIDIA's sonames, so that a program built here never loads NVIDIA's library, which cannot read its device code.
set_target_properties(cudart cuda PROPERTIES SOVERSION heddle.1)
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                                               LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR}/heddle/exec)

add_library(no_cupti SHARED no_cupti.c)
set_target_properties(no_cupti PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR}/heddle)

# heddle-nvcc links this into a checked program, so that the checker starts before any other constructor.
add_library(start_check STATIC start_check.c)
set_target_properties(start_check PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR}/heddle)
add_dependencies(cudart_static start_check)

# For scripts/stress, which links the core into its program so that a sanitizer sees all of it.
add_library(heddle_whole_runtime STATIC EXCLUDE_FROM_ALL)
foreach(part runtime cpu_backend cpu_engine backend image ptx os support)
  target_sources(heddle_whole_runtime PRIVATE $<TARGET_OBJECTS:heddle_${part}>)
endforeach()
set_target_properties(heddle_whole_runtime PROPERTIES LINKER_LANGUAGE CXX)
