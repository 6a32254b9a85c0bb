cudalab_library(yaml USES cudalab_support deps::yaml)
