cudalab_library(ptx HOT USES cudalab_memory cudalab_support cudalab_trace deps::fmt)
# Results must not depend on whether the host compiler fuses a multiply with an add.
target_compile_options(cudalab_ptx PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
