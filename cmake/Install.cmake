# The install, which can be moved, and the packages made of it.

install(TARGETS heddle heddle-nvcc RUNTIME DESTINATION bin)
install(TARGETS heddle-frontend heddle-kernelc RUNTIME DESTINATION libexec/heddle)
install(FILES ${HEDDLE_BIN_DIR}/nvcc DESTINATION bin)
install(FILES ${PROJECT_BINARY_DIR}/lib64 DESTINATION .)
install(DIRECTORY ${HEDDLE_LIB_DIR}/ DESTINATION lib USE_SOURCE_PERMISSIONS PATTERN preludes EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/nvvm ${PROJECT_SOURCE_DIR}/include DESTINATION .)
if(HEDDLE_CCCL_DIR)
  install(DIRECTORY ${HEDDLE_CCCL_DIR}/ DESTINATION include/cccl)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/heddle)

# A precompiled prelude holds its headers' paths, so one made while staging a package would be of no use.
install(CODE "
  if(\"\$ENV{DESTDIR}\" STREQUAL \"\" AND NOT CMAKE_INSTALL_PREFIX MATCHES \"_CPack_Packages\")
    set(PREFIX \"\${CMAKE_INSTALL_PREFIX}\")
    include(\"${PROJECT_SOURCE_DIR}/cmake/Precompile.cmake\")
  endif()")

set(CPACK_GENERATOR TGZ)
find_program(HEDDLE_DPKG dpkg)
if(HEDDLE_DPKG)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_NAME heddle)
set(CPACK_PACKAGE_CONTACT "The Heddle project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CUDA programs on any CPU, and on an NVIDIA GPU where there is one")
set(CPACK_PACKAGE_DESCRIPTION "A CUDA compiler and runtime that need no NVIDIA software.")
set(CPACK_PACKAGE_FILE_NAME heddle-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/packaging/CPackOptions.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, lld-22, g++")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libomp-22-dev")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/debian/postinst
                                       ${PROJECT_SOURCE_DIR}/packaging/debian/prerm)
include(CPack)
