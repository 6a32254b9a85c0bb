cudalab_add_subdirectories(*)
add_subdirectory(course/workspace)
