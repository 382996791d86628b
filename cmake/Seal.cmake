# A script: rewrites ARCHIVE as `heddle_seal` says, with the archives RUNTIME and the programs in TOOLS.

function(run program)
  execute_process(COMMAND ${TOOLS}/${program} ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

run(llvm-nm --defined-only --extern-only --format=just-symbols ${ARCHIVE})
string(REPLACE "\n" ";" interface "${output}")
list(FILTER interface INCLUDE REGEX "^([a-z]|__heddle)[A-Za-z0-9_]*$")
list(TRANSFORM interface PREPEND --undefined= OUTPUT_VARIABLE roots)
list(TRANSFORM interface PREPEND --keep-global-symbol= OUTPUT_VARIABLE kept)

cmake_path(GET ARCHIVE STEM name)
run(ld.lld -r --gc-sections --force-group-allocation ${roots} --whole-archive ${ARCHIVE} --no-whole-archive ${RUNTIME}
    -o ${name}.o)
run(llvm-objcopy --strip-debug ${kept} ${name}.o)
file(REMOVE ${ARCHIVE})
run(llvm-ar rcs ${ARCHIVE} ${name}.o)
