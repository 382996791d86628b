# Under /opt, bin/nvcc and the headers shadow nothing of NVIDIA's. debian/postinst links the commands into /usr/bin.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/heddle)
endif()
