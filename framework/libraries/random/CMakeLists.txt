cudalab_library(random EXACT USES cudalab_protocol deps::boost)
target_link_libraries(cudalab_random PRIVATE deps::cuda_headers)
set_source_files_properties(mtgp32.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                  COMPILE_DEFINITIONS $<$<BOOL:${CUDALAB_PACKAGE}>:CUDALAB_PACKAGE>)
