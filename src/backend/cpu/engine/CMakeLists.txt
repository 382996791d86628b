file(GLOB sources CONFIGURE_DEPENDS *.cpp *.S)
add_library(heddle_cpu_engine STATIC ${sources} product/product_ranges.cpp product/warpgroup_product.cpp)
target_link_libraries(heddle_cpu_engine PUBLIC heddle_os)
# The coroutine scheduler spends its time here.
set_source_files_properties(warp.cpp PROPERTIES COMPILE_OPTIONS -O2)
# A pipelined product moves every operand through here.
set_source_files_properties(tensor_copy.cpp PROPERTIES COMPILE_OPTIONS -O2)

# `wgmma`, once for each width of register.
function(add_product lanes)
  add_library(heddle_product_${lanes} OBJECT product/multiply_rows.cpp)
  target_compile_definitions(heddle_product_${lanes} PRIVATE HEDDLE_LANES=${lanes})
  target_compile_options(heddle_product_${lanes} PRIVATE -O2 -fno-slp-vectorize -ffp-contract=off -Wno-psabi ${ARGN})
  set_target_properties(heddle_product_${lanes} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  target_link_libraries(heddle_product_${lanes} PRIVATE heddle_os)
  target_sources(heddle_cpu_engine PRIVATE $<TARGET_OBJECTS:heddle_product_${lanes}>)
endfunction()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_product(4 -march=x86-64-v2)
  add_product(8 -march=x86-64-v3)
  add_product(16 -march=x86-64-v4 -mprefer-vector-width=512)
else()
  add_product(4)
endif()
