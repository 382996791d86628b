# In a self-contained build, the programs that hold LLVM are one file, which goes by the name that it is run under.
# A second copy of LLVM would add 24 MB to a package. The file is heddle-kernelc, since the runtime reads that one's
# build ID, and the other names are links.

# The linker is here too. The system's is slower, minds the order of libraries, and before binutils 2.35 cannot list
# what it read.
set(other_targets ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM other_targets X86 AArch64 NVPTX)
list(TRANSFORM other_targets REPLACE ".+" "LEAVE_OUT(\\0)")
list(JOIN other_targets "" other_targets)
add_library(heddle-lld OBJECT src/frontend/one_program/lld_main.cpp)
target_compile_options(heddle-lld PRIVATE "-DOTHER_TARGETS=${other_targets}")
target_link_libraries(heddle-lld PRIVATE ${LLVM_LIBRARY_DIR}/liblldELF.a ${LLVM_LIBRARY_DIR}/liblldCommon.a)

target_sources(heddle-frontend PRIVATE src/frontend/one_program/choose_main.cpp)
foreach(program kernelc opt lld)
  target_compile_definitions(heddle-${program} PRIVATE main=${program}_main)
  target_link_libraries(heddle-frontend PRIVATE heddle-${program})
endforeach()
# At a fixed address it starts with none of LLVM's 180,000 relocations.
target_link_options(heddle-frontend PRIVATE LINKER:--wrap=main LINKER:--build-id -no-pie)
set_target_properties(heddle-frontend PROPERTIES OUTPUT_NAME heddle-kernelc)

file(MAKE_DIRECTORY ${HEDDLE_LIBEXEC_DIR})
foreach(name heddle-frontend heddle-opt)
  file(CREATE_LINK heddle-kernelc ${HEDDLE_LIBEXEC_DIR}/${name} SYMBOLIC)
  install(FILES ${HEDDLE_LIBEXEC_DIR}/${name} DESTINATION libexec/heddle)
endforeach()
foreach(name ld.lld ld)
  file(CREATE_LINK ../../../../libexec/heddle/heddle-kernelc ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${name} DESTINATION lib/heddle/llvm/bin)
endforeach()
