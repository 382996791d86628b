# model/ says where a kernel sends events, and serves the front end and the kernel compiler too.
file(GLOB sources CONFIGURE_DEPENDS model/*.cpp)
add_library(heddle_check_model STATIC ${sources})
target_link_libraries(heddle_check_model PUBLIC heddle_ptx)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_check STATIC ${sources})
target_link_libraries(heddle_check PUBLIC heddle_check_model heddle_cpu_backend)

# These run for every access of a checked kernel.
set_source_files_properties(convergence.cpp happens_before.cpp knowledge.cpp memory_checker.cpp race_detector.cpp trial.cpp worker_checker.cpp
                            PROPERTIES COMPILE_OPTIONS "-O2;-Wno-pass-failed")
