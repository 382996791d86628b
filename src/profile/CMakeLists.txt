# model/ says what a GPU would do with PTX, and estimate/ how long that would take. record/ runs inside the profiled
# program, and report/ inside `heddle`.
file(GLOB sources CONFIGURE_DEPENDS model/*.cpp)
add_library(heddle_profile_model STATIC ${sources})
target_link_libraries(heddle_profile_model PUBLIC heddle_ptx)

file(GLOB sources CONFIGURE_DEPENDS estimate/*.cpp)
add_library(heddle_profile_estimate STATIC ${sources})
target_link_libraries(heddle_profile_estimate PUBLIC heddle_profile_model)

file(GLOB sources CONFIGURE_DEPENDS record/*.cpp)
add_library(heddle_profile STATIC ${sources})
target_link_libraries(heddle_profile PUBLIC heddle_cpu_backend heddle_profile_estimate)
set_source_files_properties(model/request.cpp record/event_counter.cpp record/follower.cpp estimate/atomics.cpp
                            PROPERTIES COMPILE_OPTIONS -O3)

set(page_scripts dom.js source.js warp.js grid.js charts.js estimate.js timeline.js main.js)
foreach(part page.html page.css ${page_scripts})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
  file(READ page/${part} text)
  cmake_path(GET part EXTENSION extension)
  string(APPEND page${extension} "${text}")
endforeach()
string(CONFIGURE "${page.html}" page @ONLY)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS report/*.cpp)
add_library(heddle_profile_report STATIC ${sources})
target_include_directories(heddle_profile_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(heddle_profile_report PUBLIC heddle_profile_estimate heddle_support)
