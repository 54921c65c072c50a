file(GLOB sources CONFIGURE_DEPENDS library/*.cpp)
scena_add_program(scena_benchmark ${sources})
set_target_properties(scena_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
