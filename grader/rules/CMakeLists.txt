cudalab_library(rules HOT USES cudalab_backends cudalab_expression cudalab_support cudalab_trace)

# Each file in builtin/ is one rule. The file copy_size.cpp defines `Rule copy_size(Settings&)`, which lab.yaml calls
# `copy-size`. The table of rules is written from the files' names, so nothing else lists them.
file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS builtin/*.cpp)
foreach(file IN LISTS rule_files)
  cmake_path(GET file STEM function)
  string(REPLACE "_" "-" name ${function})
  string(APPEND declarations "Rule ${function}(Settings& settings);\n")
  string(APPEND rows "      {\"${name}\", ${function}},\n")
endforeach()
configure_file(rule_table.cpp.in rule_table.cpp @ONLY)
target_sources(cudalab_rules PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/rule_table.cpp")
