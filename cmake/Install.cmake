# `cmake --install` and CPack. The programs' own rules come from cudalab_program.
install(DIRECTORY share/ DESTINATION share/cudalab USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs/ DESTINATION share/doc/cudalab)
install(DIRECTORY examples DESTINATION share/cudalab OPTIONAL)  # An exported course has none.
install(FILES LICENSE DESTINATION share/doc/cudalab)
install(DIRECTORY include/ DESTINATION include)

# `cudalab export` hands cudalab's source on, so that what it writes builds anywhere.
file(STRINGS share/export/source-files.txt source_files REGEX "^[^#]")
foreach(path IN LISTS source_files)
  cmake_path(GET path PARENT_PATH folder)
  if(IS_DIRECTORY "${PROJECT_SOURCE_DIR}/${path}")
    install(DIRECTORY ${path} DESTINATION share/cudalab-source/${folder} USE_SOURCE_PERMISSIONS)
  elseif(path MATCHES "^(cudalab|scripts/.*)$")
    install(PROGRAMS ${path} DESTINATION share/cudalab-source/${folder})
  else()
    install(FILES ${path} DESTINATION share/cudalab-source/${folder})
  endif()
endforeach()

# `cudalab init` copies the labs from here. Exporting them grades each one, so this part takes some minutes.
if(EXISTS "${PROJECT_SOURCE_DIR}/solutions")
  install(CODE "execute_process(COMMAND [[${PROJECT_BINARY_DIR}/bin/cudalab]] export student [[${PROJECT_BINARY_DIR}/course]]
                                --accept-stubs --replace-stubs
                                WORKING_DIRECTORY [[${PROJECT_SOURCE_DIR}]] COMMAND_ERROR_IS_FATAL ANY)" COMPONENT course)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/course/labs" DESTINATION share/cudalab-course COMPONENT course)
endif()

# find_package(cudalab) gives lab authors the target cudalab::hooks.
add_library(hooks INTERFACE)
target_include_directories(hooks INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(hooks INTERFACE cxx_std_17)
install(TARGETS hooks EXPORT cudalab)
install(EXPORT cudalab NAMESPACE cudalab:: FILE cudalab-config.cmake DESTINATION share/cmake/cudalab)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(cudalab-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/cudalab-config-version.cmake" DESTINATION share/cmake/cudalab)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "the cudalab maintainers")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_DEPENDS g++)
string(REGEX MATCH "^[0-9]+" gcc_major "${CMAKE_CXX_COMPILER_VERSION}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS gcc-${gcc_major}-plugin-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS bubblewrap)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
