add_subdirectory(schedulers)
add_subdirectory(instructions)
add_subdirectory(source)
