cudalab_library(gpu SOURCES detect.cpp run.cpp timeline.cpp card_lock.cpp
  USES cudalab_backends cudalab_compile cudalab_protocol cudalab_sandbox cudalab_support cudalab_trace)

# The loader opens the driver and CUPTI when it runs. Without CUPTI's headers it is built to record no timeline.
cudalab_program(cudalab-gpu-host SOURCE loader/main.cpp FOLDER libexec/cudalab USES cudalab_protocol deps::cuda_headers ${CMAKE_DL_LIBS})
target_sources(cudalab-gpu-host PRIVATE loader/driver.cpp loader/lab.cpp loader/recorder.cpp)
add_dependencies(cudalab_gpu cudalab-gpu-host)
find_path(CUDALAB_CUPTI_INCLUDE cupti_activity.h HINTS "${CUDALAB_CUDA_INCLUDE}" "${CUDALAB_CUDA_INCLUDE}/../extras/CUPTI/include"
                                                       "${CUDALAB_CUDA_INCLUDE}/../../../extras/CUPTI/include" NO_DEFAULT_PATH)
if(CUDALAB_CUPTI_INCLUDE)
  target_include_directories(cudalab-gpu-host SYSTEM PRIVATE "${CUDALAB_CUPTI_INCLUDE}")
  target_compile_definitions(cudalab-gpu-host PRIVATE CUDALAB_HAS_CUPTI)
endif()
