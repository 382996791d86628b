# A script: precompiles the prelude into the toolkit at PREFIX, for the commonest flags.
# It is only for speed, so a failure is not one of the build or the install.

set(ENV{HEDDLE_PRECOMPILE_IN_PLACE} 1)
foreach(flags "-O0" "-O2" "-O3" "-arch=sm_80" "-arch=sm_80;-O3")
  execute_process(COMMAND ${PREFIX}/bin/heddle-nvcc ${flags} -x cu -c /dev/null -o /dev/null)
endforeach()
