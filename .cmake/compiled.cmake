# scena::compiled: each NAME.ipp of the library, compiled once.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/scena/*.ipp)
find_package(nlohmann_json QUIET)
if(NOT nlohmann_json_FOUND)
    list(FILTER sources EXCLUDE REGEX "/include/scena/workflow/")
endif()

set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)

set(units ${SCENA_UNITS})
if(units GREATER 1 AND nlohmann_json_FOUND AND (CMAKE_UNITY_BUILD OR NOT DEFINED CMAKE_UNITY_BUILD))
    # Workflows and reports have no loops that gain from -O3, so they form one unit at -O2.
    set(pattern "/include/scena/(workflow|report)/")
    set(includes ${sources})
    list(FILTER includes INCLUDE REGEX ${pattern})
    list(FILTER sources EXCLUDE REGEX ${pattern})
    list(TRANSFORM includes REPLACE "(.+)" "#include \"\\1\"\n")
    string(JOIN "" includes ${includes})
    set(workflow_unit ${PROJECT_BINARY_DIR}/workflow_unit.cpp)
    file(CONFIGURE OUTPUT ${workflow_unit} CONTENT "@includes@" @ONLY)
    set_source_files_properties(${workflow_unit} PROPERTIES
        SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
    list(APPEND sources ${workflow_unit})
    math(EXPR units "${units} - 1")
endif()

add_library(scena_compiled STATIC ${sources})
add_library(scena::compiled ALIAS scena_compiled)
target_link_libraries(scena_compiled PUBLIC scena::scena $<TARGET_NAME_IF_EXISTS:nlohmann_json::nlohmann_json>)
target_compile_definitions(scena_compiled PUBLIC SCENA_COMPILED=1)
set_target_properties(scena_compiled PROPERTIES OUTPUT_NAME scena POSITION_INDEPENDENT_CODE ON
                                                VISIBILITY_INLINES_HIDDEN ON)
scena_set_own_flags(scena_compiled)
if(NOT DEFINED CMAKE_UNITY_BUILD)
    # Apart, each of the many small files would pay for Eigen again.
    set_target_properties(scena_compiled PROPERTIES UNITY_BUILD ON)
endif()
scena_compile_in_units(scena_compiled ${units})
# Its users must have the same vector width; see core/config.hpp.
target_compile_options(scena_compiled PUBLIC ${scena_native_flag})
if(NOT PROJECT_IS_TOP_LEVEL AND NOT SCENA_INSTALL)
    set_target_properties(scena_compiled PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
endif()
