# The toolkit's programs besides nvcc. They are one program, which goes by the name that it is run under.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(heddle-toolkit ${sources})
target_link_libraries(heddle-toolkit PRIVATE heddle_nvcc heddle_ptx)
set_target_properties(heddle-toolkit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_LIBEXEC_DIR})
add_dependencies(heddle-nvcc heddle-toolkit)
install(TARGETS heddle-toolkit RUNTIME DESTINATION libexec/heddle)

file(MAKE_DIRECTORY ${HEDDLE_BIN_DIR})
foreach(name bin2c cuobjdump fatbinary nvlink ptxas)
  file(CREATE_LINK ../libexec/heddle/heddle-toolkit ${HEDDLE_BIN_DIR}/${name} SYMBOLIC)
  install(FILES ${HEDDLE_BIN_DIR}/${name} DESTINATION bin)
endforeach()
