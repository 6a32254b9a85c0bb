cudalab_library(cli
  USES cudalab_compile cudalab_course cudalab_emulated cudalab_gpu cudalab_grading cudalab_lab cudalab_report
       cudalab_result cudalab_sandbox cudalab_support cudalab_timing cudalab_trace CLI11::CLI11)
cudalab_program(cudalab SOURCE main.cpp FOLDER bin USES cudalab_cli)
