if(NOT CUDALAB_FUZZERS)
  return()
endif()

# Only what faces untrusted input pays for coverage.
foreach(library expression emulator protocol ptx)
  target_compile_options(cudalab_${library} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

foreach(fuzzer expression:expression ptx:ptx commands:emulator)
  string(REPLACE ":" ";" fuzzer ${fuzzer})
  list(GET fuzzer 0 name)
  list(GET fuzzer 1 library)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE cudalab_${library})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(unit_tests ${name}_fuzzer)
endforeach()
target_compile_definitions(commands_fuzzer PRIVATE "CUDALAB_PROFILE=\"${PROJECT_SOURCE_DIR}/share/profiles/h100.yaml\"")
