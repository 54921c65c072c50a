include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/scena)

install(DIRECTORY include/scena TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(TARGETS scena EXPORT scena-targets)
install(EXPORT scena-targets NAMESPACE scena:: DESTINATION ${package_folder})
write_basic_package_version_file(scena-config-version.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)
# Optional, so that the headers can be installed without a build.
install(TARGETS scena_compiled OPTIONAL)
get_target_property(scena_features scena::dependencies INTERFACE_COMPILE_DEFINITIONS)
configure_package_config_file(.cmake/scena-config.cmake scena-config.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_LIBDIR)
install(FILES ${PROJECT_BINARY_DIR}/scena-config.cmake .cmake/dependencies.cmake
              ${PROJECT_BINARY_DIR}/scena-config-version.cmake
        DESTINATION ${package_folder})
foreach(program scena_command scena_mpi)
    if(TARGET ${program})
        install(TARGETS ${program})
    endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    find_program(SCENA_DPKG_SHLIBDEPS dpkg-shlibdeps)
    if(SCENA_DPKG_SHLIBDEPS)
        list(APPEND CPACK_GENERATOR DEB)
    endif()
    set(CPACK_PACKAGE_FILE_NAME scena-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
    if(scena_native_flag)
        # Its programs may not run on an older processor.
        string(APPEND CPACK_PACKAGE_FILE_NAME -native)
    endif()
    set(CPACK_PACKAGE_CONTACT "The scena authors")
    set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_PACKAGE_SECTION science)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
        "libeigen3-dev, libboost-dev, libopenblas-dev, zlib1g-dev, libhdf5-dev, libzstd-dev, nlohmann-json3-dev")
    include(CPack)
endif()
