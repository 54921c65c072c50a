cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(SCENA_URL)
    include(FetchContent)
    FetchContent_Declare(scena GIT_REPOSITORY ${SCENA_URL} GIT_TAG main)
    FetchContent_MakeAvailable(scena)
elseif(EXISTS ${PROJECT_SOURCE_DIR}/scena)
    add_subdirectory(scena)
else()
    find_package(scena 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE scena::scena)
if(scena_FOUND)
    # Two translation units that include the umbrella must link.
    target_sources(consumer PRIVATE second.cpp)
endif()
