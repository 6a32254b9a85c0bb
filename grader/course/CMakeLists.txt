cudalab_library(course
  USES cudalab_compile cudalab_grading cudalab_lab cudalab_report cudalab_sandbox cudalab_support cudalab_workspace
       cudalab_yaml deps::archive deps::boost deps::cmark deps::iconv deps::utf8proc deps::yaml nlohmann_json::nlohmann_json)
