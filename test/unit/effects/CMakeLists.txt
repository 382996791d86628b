# The decoder is built again, and finds this folder's ptx/instructions.def, which has one row more.
heddle_unit_test(effects_test heddle_check_model heddle_profile_model)
target_sources(effects_test PRIVATE ${PROJECT_SOURCE_DIR}/src/ptx/instructions.cpp)
target_compile_options(effects_test PRIVATE -iquote ${CMAKE_CURRENT_SOURCE_DIR})
