# How a folder becomes a library or a program. The build tree has the layout of an installation, so the programs find
# each other and their data the same way in both.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${CUDALAB_WERROR}>:-Werror>)
include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/doc")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/share" "${PROJECT_BINARY_DIR}/share/cudalab" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/share/cudalab-source" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/docs" "${PROJECT_BINARY_DIR}/share/doc/cudalab" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)

# Adds each folder that matches a pattern and has a CMakeLists.txt.
function(cudalab_add_subdirectories pattern)
  file(GLOB lists CONFIGURE_DEPENDS "${pattern}/CMakeLists.txt")
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

# Sets `result` to the sources below this folder, without the *main.cpp files and the components further down.
function(cudalab_own_sources result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  file(GLOB_RECURSE lists RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH inner)
    list(FILTER sources EXCLUDE REGEX "^${inner}/")
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# A unity build compiles each folder as one unit, so a private name needs to be unique only within its folder.
function(cudalab_unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${target}/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Each line is a component's folder, its library, and what it uses. tests/e2e/layout holds every #include to it.
set(CUDALAB_COMPONENT_LIST "${PROJECT_BINARY_DIR}/components.txt")
file(WRITE "${CUDALAB_COMPONENT_LIST}" "")

# cudalab_library(NAME [OBJECT] [HOT] [SOURCES files...] [USES targets...]) makes this folder a component: the library
# cudalab_NAME, by default of all its own sources. Its files may include only the components that USES names.
# HOT code runs per instruction or per access, so it is optimised in every build type.
function(cudalab_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OBJECT;HOT" "" "SOURCES;USES")
  if(NOT arg_SOURCES)
    cudalab_own_sources(arg_SOURCES)
  endif()
  if(arg_OBJECT)
    add_library(cudalab_${name} OBJECT ${arg_SOURCES})
  else()
    add_library(cudalab_${name} STATIC ${arg_SOURCES})
  endif()
  cudalab_unite_by_folder(cudalab_${name} ${arg_SOURCES})
  target_link_libraries(cudalab_${name} PUBLIC ${arg_USES})
  if(arg_HOT)
    target_compile_options(cudalab_${name} PRIVATE ${CUDALAB_HOT_FLAGS})
  endif()

  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  string(JOIN " " line ${folder} cudalab_${name} ${arg_USES})
  file(APPEND "${CUDALAB_COMPONENT_LIST}" "${line}\n")
endfunction()

# cudalab_program(NAME SOURCE file FOLDER bin|libexec/cudalab USES targets...)
function(cudalab_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;FOLDER" "USES")
  add_executable(${name} ${arg_SOURCE})
  target_link_libraries(${name} PRIVATE ${arg_USES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${arg_FOLDER}")
  add_dependencies(programs ${name})
  install(TARGETS ${name} RUNTIME DESTINATION ${arg_FOLDER})
endfunction()
add_custom_target(programs)
