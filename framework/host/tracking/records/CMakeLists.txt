# These define no function of the C library, so unit tests can link them.
cudalab_library(host_records HOT USES cudalab_protocol cudalab_trace)
