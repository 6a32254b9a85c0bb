cudalab_library(expression HOT USES cudalab_support)
