# Gives the build tree the shape of a CUDA toolkit, which is what build systems look for.

file(MAKE_DIRECTORY ${HEDDLE_BIN_DIR} ${HEDDLE_LIB_DIR} ${PROJECT_BINARY_DIR}/nvvm/libdevice)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
file(CREATE_LINK lib ${PROJECT_BINARY_DIR}/lib64 SYMBOLIC)
file(CREATE_LINK heddle-nvcc ${HEDDLE_BIN_DIR}/nvcc SYMBOLIC)
