# What a self-contained install has beyond any other:
#
#   lib/heddle/llvm/          clang's headers, OpenMP's library, and the linker
#   lib/heddle/blas/          OpenBLAS, with Fortran's libraries
#   share/doc/heddle/third-party/

# The tests link GoogleTest, which is shared, and so must share its C++ library.
set_directory_properties(PROPERTIES LINK_OPTIONS "")

set(resources clang/${LLVM_VERSION_MAJOR})
install(DIRECTORY ${LLVM_LIBRARY_DIR}/${resources}/include ${LLVM_LIBRARY_DIR}/${resources}/share
        DESTINATION lib/heddle/llvm/lib/${resources} PATTERN omp.h EXCLUDE)
install(FILES ${LLVM_INCLUDE_DIRS}/omp.h DESTINATION lib/heddle/llvm/lib/${resources}/include)
install(PROGRAMS ${LLVM_LIBRARY_DIR}/libomp.so DESTINATION lib/heddle/llvm/lib)

# Each looks for the next in its own folder.
set(blas libopenblas.so.0 libgfortran.so.5)
if(LLVM_NATIVE_ARCH STREQUAL "X86")
  list(APPEND blas libquadmath.so.0)
endif()
foreach(soname ${blas})
  file(REAL_PATH ${LLVM_LIBRARY_DIR}/${soname} library)
  install(PROGRAMS ${library} DESTINATION lib/heddle/blas RENAME ${soname})
endforeach()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/packaging/third-party DESTINATION share/doc/heddle)
file(GLOB builds RELATIVE ${LLVM_INSTALL_PREFIX}/conda-meta ${LLVM_INSTALL_PREFIX}/conda-meta/*.json)
list(FILTER builds INCLUDE REGEX "^(clangdev|llvmdev|lld|llvm-openmp|lib(gcc|gfortran|stdcxx|openblas)|nlohmann_json|xxhash|zlib|zstd-static)")
list(TRANSFORM builds REPLACE "\\.json$" "\n")
file(WRITE ${PROJECT_BINARY_DIR}/versions.txt ${builds})
install(FILES ${PROJECT_BINARY_DIR}/versions.txt DESTINATION share/doc/heddle/third-party)
