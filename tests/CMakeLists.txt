find_package(doctest REQUIRED)

set(SCENA_TEST_FOLDER . CACHE STRING "Build only the library's tests below this folder")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${SCENA_TEST_FOLDER}/*_test.cpp)
scena_add_program(scena_tests support/main.cpp ${sources})
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(scena_tests PRIVATE .)
target_link_libraries(scena_tests PRIVATE doctest::doctest)
set(SCENA_TEST_UNITS 2 CACHE STRING "Translation units of the tests in a unity build")
scena_compile_in_units(scena_tests ${SCENA_TEST_UNITS})
# Tests take longer to compile than to run.
target_compile_options(scena_tests PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
add_test(NAME library COMMAND scena_tests)

if(TARGET scena_command)
    # The system's Python comes first: it is the one that has the distribution's NumPy.
    find_program(SCENA_PYTHON python3 HINTS /usr/bin REQUIRED)
    file(GLOB scripts CONFIGURE_DEPENDS command/test_*.py)
    foreach(script ${scripts})
        get_filename_component(name ${script} NAME_WE)
        string(REPLACE test_ command_ test ${name})
        add_test(NAME ${test} COMMAND ${SCENA_PYTHON} -B -m unittest -v ${name}
                 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/command)
        set_tests_properties(${test} PROPERTIES ENVIRONMENT SCENA_COMMAND=$<TARGET_FILE:scena_command>)
    endforeach()
endif()

if(SCENA_BUILD_FUZZER)
    scena_add_program(scena_fuzzer fuzz/targets.cpp)
    set(instruments -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_compile_options(scena_fuzzer PRIVATE ${instruments} -O1 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS)
    target_link_options(scena_fuzzer PRIVATE ${instruments})
endif()
