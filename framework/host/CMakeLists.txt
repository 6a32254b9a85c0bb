add_subdirectory(tracking/records)

# The two major versions of CUDA give different signatures to the same names, so each needs a program of its own.
function(cudalab_host_program suffix headers)
  cudalab_library(host${suffix} OBJECT HOT
    USES cudalab_givens cudalab_host_records cudalab_memory cudalab_protocol cudalab_random cudalab_support
         cudalab_trace ${CMAKE_DL_LIBS} rt)
  target_include_directories(cudalab_host${suffix} SYSTEM BEFORE PUBLIC "${headers}")
  # It is linked into a program, and defines C library functions that fortified headers would define inline.
  target_compile_options(cudalab_host${suffix} PRIVATE -ftls-model=local-exec -U_FORTIFY_SOURCE)

  cudalab_program(cudalab-host${suffix} SOURCE main.cpp FOLDER libexec/cudalab USES cudalab_host${suffix})
  # The list offers our C functions to the plugin and its libraries. Loading no unused library shortens every run.
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.list")
  target_link_options(cudalab-host${suffix} PRIVATE "LINKER:--dynamic-list=${exports}" "LINKER:--as-needed")
  set_target_properties(cudalab-host${suffix} PROPERTIES LINK_DEPENDS "${exports}")
endfunction()

cudalab_host_program("" "${CUDALAB_CUDA_INCLUDE}")
if(CUDALAB_OTHER_CUDA_INCLUDE)
  cudalab_host_program(-${CUDALAB_OTHER_CUDA_MAJOR} "${CUDALAB_OTHER_CUDA_INCLUDE}")
endif()
