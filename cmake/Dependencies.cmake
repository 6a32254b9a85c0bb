# Finds every third-party library, as the imported targets that the components name.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(cereal REQUIRED)

# Makes deps::NAME from a pkg-config module.
function(cudalab_find_library name module)
  pkg_check_modules(${name} REQUIRED ${module})
  add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(deps::${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIRS})
  if(CUDALAB_STATIC_LIBRARIES)
    set(parts ${${name}_STATIC_LIBRARIES})
    if("xml2" IN_LIST parts)  # libarchive names it, but not what it needs in turn.
      pkg_check_modules(xml2 REQUIRED libxml-2.0)
      list(APPEND parts ${xml2_STATIC_LIBRARIES})
    endif()
    if("bsd" IN_LIST parts)  # The same goes for libedit and this one.
      list(APPEND parts md)
    endif()
    list(REMOVE_ITEM parts m dl pthread rt stdc++)
    set(archives)
    foreach(part IN LISTS parts)
      find_library(CUDALAB_STATIC_${part} lib${part}.a HINTS ${${name}_STATIC_LIBRARY_DIRS})
      if(NOT CUDALAB_STATIC_${part})
        message(FATAL_ERROR "Linking ${module} statically needs lib${part}.a: install that library's development package")
      endif()
      list(APPEND archives "${CUDALAB_STATIC_${part}}")
    endforeach()
    # pkg-config's order is not always the linker's.
    list(JOIN archives "," archives)
    target_link_libraries(deps::${name} INTERFACE "-Wl,--start-group,${archives},--end-group" ${CMAKE_DL_LIBS})
  else()
    target_link_libraries(deps::${name} INTERFACE ${${name}_LINK_LIBRARIES})
  endif()
endfunction()

cudalab_find_library(yaml yaml-cpp)
cudalab_find_library(archive libarchive)
cudalab_find_library(seccomp libseccomp)
cudalab_find_library(dw libdw)
cudalab_find_library(crypto libcrypto)
cudalab_find_library(utf8proc libutf8proc)
cudalab_find_library(edit libedit)
cudalab_find_library(cmark libcmark-gfm)

# iconv is a part of glibc. But a conda environment has GNU libiconv's header, which needs that library.
add_library(deps::iconv INTERFACE IMPORTED GLOBAL)
find_library(CUDALAB_ICONV iconv)
if(CUDALAB_ICONV)
  target_link_libraries(deps::iconv INTERFACE "${CUDALAB_ICONV}")
endif()

# Boost.Spirit, which parses CSV, is only headers. So is the table of Boost.Random for Sobol's sequence.
find_path(CUDALAB_BOOST_INCLUDE boost/spirit/home/x3.hpp REQUIRED)
add_library(deps::boost INTERFACE IMPORTED GLOBAL)
target_include_directories(deps::boost SYSTEM INTERFACE "${CUDALAB_BOOST_INCLUDE}")

cudalab_find_library(eigen eigen3)

add_library(deps::fmt INTERFACE IMPORTED GLOBAL)
if(CUDALAB_STATIC_LIBRARIES)
  target_link_libraries(deps::fmt INTERFACE fmt::fmt-header-only)
else()
  target_link_libraries(deps::fmt INTERFACE fmt::fmt)
endif()

# Our runtime implements this toolkit's API, so it is compiled against its headers. Nothing links its libraries.
find_program(CUDALAB_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin REQUIRED)
file(REAL_PATH "${CUDALAB_NVCC}" nvcc_file)
cmake_path(GET nvcc_file PARENT_PATH toolkit_bin)
find_path(CUDALAB_CUDA_INCLUDE cuda_runtime_api.h REQUIRED
  HINTS "${toolkit_bin}/../targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include"
        "${toolkit_bin}/../targets/sbsa-linux/include" "${toolkit_bin}/../include")
add_library(deps::cuda_headers INTERFACE IMPORTED GLOBAL)
target_include_directories(deps::cuda_headers SYSTEM INTERFACE "${CUDALAB_CUDA_INCLUDE}")

# Sets PREFIX_MAJOR and PREFIX_VERSION, such as 12 and 12.6.
function(cudalab_cuda_version prefix headers)
  file(STRINGS "${headers}/cuda_runtime_api.h" line REGEX "^#define +CUDART_VERSION")
  string(REGEX REPLACE "[^0-9]+([0-9]+).*" "\\1" version "${line}")
  if(version LESS 12040 OR version GREATER_EQUAL 14000)
    message(FATAL_ERROR "cudalab needs CUDA 12.4 to 13, but the headers in ${headers} have CUDART_VERSION ${version}")
  endif()
  math(EXPR major "${version} / 1000")
  math(EXPR minor "${version} % 1000 / 10")
  set(${prefix}_MAJOR ${major} PARENT_SCOPE)
  set(${prefix}_VERSION ${major}.${minor} PARENT_SCOPE)
endfunction()

cudalab_cuda_version(CUDALAB_CUDA "${CUDALAB_CUDA_INCLUDE}")
set(CUDALAB_OTHER_CUDA_INCLUDE "" CACHE PATH "Headers of the other major version of CUDA, for a build that works with both")
set(CUDALAB_OTHER_CUDA_MAJOR 0)
if(CUDALAB_OTHER_CUDA_INCLUDE)
  cudalab_cuda_version(CUDALAB_OTHER_CUDA "${CUDALAB_OTHER_CUDA_INCLUDE}")
  if(CUDALAB_OTHER_CUDA_MAJOR EQUAL CUDALAB_CUDA_MAJOR)
    message(FATAL_ERROR "CUDALAB_OTHER_CUDA_INCLUDE has the headers of CUDA ${CUDALAB_CUDA_MAJOR}, as nvcc does")
  endif()
endif()
