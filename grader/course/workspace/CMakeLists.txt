cudalab_library(workspace
  USES cudalab_compile cudalab_grading cudalab_lab cudalab_report cudalab_result cudalab_sandbox cudalab_support
       nlohmann_json::nlohmann_json)
