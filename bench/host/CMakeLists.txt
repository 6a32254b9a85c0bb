add_executable(bench_host main.cpp)
target_link_libraries(bench_host PRIVATE cudalab_emulated cudalab_compile)
target_compile_definitions(bench_host PRIVATE "WORK_FILE=\"${CMAKE_CURRENT_SOURCE_DIR}/work.cu\"")
# From here it finds the programs that it starts.
set_target_properties(bench_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
add_dependencies(bench_host programs)
