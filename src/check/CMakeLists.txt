file(GLOB sources CONFIGURE_DEPENDS *.cpp)
heddle_tool(check ${sources})

# These run for every access of a checked kernel.
set_source_files_properties(block_checker.cpp convergence.cpp memory_checker.cpp race_detector.cpp shadow.cpp
                            PROPERTIES COMPILE_OPTIONS -O2)
