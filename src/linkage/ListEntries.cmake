# A script: writes to OUTPUT a row for each function of the public interface that OBJECTS define, sorted by name.
# So a new function needs no row by hand. A row also says whose the function is.

execute_process(COMMAND ${NM} --defined-only --extern-only ${OBJECTS} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T (cu[A-Zd]|__cuda|__heddle)[A-Za-z0-9_]*" names "${symbols}")
list(TRANSFORM names REPLACE "^ T " "")
list(SORT names)
set(rows "")
foreach(name ${names})
  if(name MATCHES "^cu[A-Z]")
    string(APPEND rows "HEDDLE_ENTRY(driver, ${name})\n")
  elseif(name MATCHES "^__heddle_")
    string(APPEND rows "HEDDLE_ENTRY(tool, ${name})\n")
  else()
    string(APPEND rows "HEDDLE_ENTRY(runtime, ${name})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "${rows}")
