find_library(HEDDLE_CLANG_LIBRARY NAMES clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp check/*.cpp)
add_executable(heddle-frontend ${sources} ${PROJECT_SOURCE_DIR}/src/check/site_table.cpp)
target_link_libraries(heddle-frontend PRIVATE heddle_nvcc heddle_ptx ${HEDDLE_CLANG_LIBRARY} heddle_llvm)
target_compile_options(heddle-frontend PRIVATE -fno-exceptions $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
# clang's Parser and Sema are built in place here, so their layout must be the library's.
target_compile_definitions(heddle-frontend PRIVATE $<$<NOT:$<BOOL:${LLVM_ENABLE_ASSERTIONS}>>:NDEBUG>)
set_target_properties(heddle-frontend PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_LIBEXEC_DIR})
