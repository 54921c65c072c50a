cmake_minimum_required(VERSION 3.22)
project(scena_python LANGUAGES CXX)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

# A conda environment's libraries go first, so that the process has one HDF5 and one BLAS.
execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.base_prefix, end='')"
                OUTPUT_VARIABLE python_prefix COMMAND_ERROR_IS_FATAL ANY)
list(APPEND CMAKE_PREFIX_PATH ${python_prefix})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(nlohmann_json REQUIRED)
# Links to the top of the repository, which an sdist holds as copies.
add_subdirectory(library)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS binding/module.cpp)
target_link_libraries(_core PRIVATE scena::compiled)
scena_set_own_flags(_core)
scena_optimize_lightly(_core)
install(TARGETS _core LIBRARY DESTINATION scena)
