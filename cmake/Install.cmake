# The install, which can be moved. The packages are made of it: see scripts/package.

install(TARGETS heddle heddle-nvcc RUNTIME DESTINATION bin)
install(TARGETS heddle-frontend RUNTIME DESTINATION libexec/heddle)
if(NOT HEDDLE_SELF_CONTAINED)
  install(TARGETS heddle-kernelc heddle-opt RUNTIME DESTINATION libexec/heddle)
endif()
install(FILES ${HEDDLE_BIN_DIR}/nvcc DESTINATION bin)
# A shared prefix may have a lib64/ of its own, as Fedora's /usr/local does. Build systems then find lib/.
install(CODE "
  if(NOT EXISTS \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib64\")
    file(INSTALL \"${PROJECT_BINARY_DIR}/lib64\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}\" MESSAGE_NEVER)
  endif()")
install(DIRECTORY ${HEDDLE_LIB_DIR}/ DESTINATION lib USE_SOURCE_PERMISSIONS PATTERN preludes EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/nvvm ${PROJECT_SOURCE_DIR}/include DESTINATION .)
if(HEDDLE_CCCL_DIR)
  file(REAL_PATH ${HEDDLE_CCCL_DIR} cccl)
  install(DIRECTORY ${cccl}/ DESTINATION include/cccl)
endif()
if(fetched_nvtx)
  file(REAL_PATH ${fetched_nvtx} nvtx)
  install(DIRECTORY ${nvtx}/ DESTINATION include/nvtx3)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/heddle)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION share/heddle)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/share DESTINATION . PATTERN __pycache__ EXCLUDE)

# A precompiled prelude holds its headers' paths, so one made while staging a package would be of no use.
install(CODE "
  if(\"\$ENV{DESTDIR}\" STREQUAL \"\")
    set(PREFIX \"\${CMAKE_INSTALL_PREFIX}\")
    include(\"${PROJECT_SOURCE_DIR}/cmake/Precompile.cmake\")
  endif()")
