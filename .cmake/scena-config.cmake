@PACKAGE_INIT@
set(scena_archive
    "@PACKAGE_CMAKE_INSTALL_LIBDIR@/@CMAKE_STATIC_LIBRARY_PREFIX@scena@CMAKE_STATIC_LIBRARY_SUFFIX@")
if(TARGET scena::scena)
    return()
endif()
foreach(scena_option SCENA_USE_LAPACK SCENA_USE_ZLIB SCENA_USE_HDF5 SCENA_USE_ZSTD)
    if(NOT DEFINED ${scena_option})
        set(${scena_option} ON)
    endif()
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
scena_find_dependencies()
include(${CMAKE_CURRENT_LIST_DIR}/scena-targets.cmake)
target_link_libraries(scena::scena INTERFACE scena::dependencies)

get_target_property(scena_features scena::dependencies INTERFACE_COMPILE_DEFINITIONS)
if(NOT EXISTS "${scena_archive}")
    message(STATUS "scena: no scena::compiled, since it was not built before it was installed")
elseif(NOT "${scena_features}" STREQUAL "@scena_features@")
    message(STATUS "scena: no scena::compiled, since it was built with @scena_features@")
else()
    find_package(nlohmann_json QUIET)
    add_library(scena::compiled STATIC IMPORTED)
    set_target_properties(scena::compiled PROPERTIES
        IMPORTED_LOCATION "${scena_archive}"
        INTERFACE_LINK_LIBRARIES "scena::scena;$<TARGET_NAME_IF_EXISTS:nlohmann_json::nlohmann_json>"
        INTERFACE_COMPILE_DEFINITIONS SCENA_COMPILED=1
        INTERFACE_COMPILE_OPTIONS "@scena_native_flag@")
endif()
