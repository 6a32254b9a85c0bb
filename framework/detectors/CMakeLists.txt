cudalab_library(detectors HOT USES cudalab_ptx cudalab_support cudalab_trace)
