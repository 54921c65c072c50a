find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

scena_add_program(scena_command commands.cpp main.cpp)
target_link_libraries(scena_command PRIVATE CLI11::CLI11)
set_target_properties(scena_command PROPERTIES OUTPUT_NAME scena
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The argument parser is slow to optimise. At -O0, though, its copies of the standard library's
# functions would be linked in place of the fast ones.
scena_optimize_lightly(scena_command)
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(scena_command PROPERTIES UNITY_BUILD ON)
endif()

if(SCENA_USE_MPI)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI QUIET COMPONENTS CXX)
endif()
if(SCENA_USE_MPI AND MPI_CXX_FOUND)
    scena_add_program(scena_mpi mpi/join.cpp $<TARGET_OBJECTS:scena_command>)
    add_dependencies(scena_mpi scena_command)
    target_link_libraries(scena_mpi PRIVATE MPI::MPI_CXX)
    set_target_properties(scena_mpi PROPERTIES OUTPUT_NAME scena-mpi
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
