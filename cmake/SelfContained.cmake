# How everything is linked with HEDDLE_SELF_CONTAINED: against the oldest glibc that Heddle supports, and with a private
# C++ library, since the user's may be older than the one that Heddle is written for. Bundle.cmake has the install's part.

file(GLOB sysroot ${LLVM_INSTALL_PREFIX}/*-conda-linux-gnu/sysroot)
if(NOT sysroot)
  message(FATAL_ERROR "HEDDLE_SELF_CONTAINED needs the tools of packaging/toolchain.txt; `make TOOLS=conda` fetches them")
endif()
foreach(library stdc++ gcc)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${library}.a OUTPUT_VARIABLE path
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND HEDDLE_COMPILER_RUNTIME ${path})
endforeach()

# A partial link would take in the old glibc's libpthread.a and libdl.a, so only whole links name them.
set(CMAKE_HAVE_LIBC_PTHREAD ON)
set(CMAKE_DL_LIBS "")
set(whole $<$<LINK_LANGUAGE:CXX>:-static-libstdc++> LINKER:--exclude-libs=libstdc++.a LINKER:--gc-sections LINKER:--as-needed -lpthread -ldl -lrt)
# conda's configuration of clang would put the toolchain's folder on every library path.
add_link_options(--no-default-config --sysroot=${sysroot} ${HEDDLE_COMPILER_RUNTIME}
                 "$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,heddle_thin_core>>:${whole}>")

# Turns a static library into one object that holds what it uses of the C++ library, and shows only its C interface.
function(heddle_seal target)
  add_custom_command(
    TARGET ${target} POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -DARCHIVE=$<TARGET_FILE:${target}> "-DRUNTIME=${HEDDLE_COMPILER_RUNTIME}"
            -DTOOLS=${LLVM_TOOLS_BINARY_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/Seal.cmake)
endfunction()
