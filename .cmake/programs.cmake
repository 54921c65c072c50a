if(SCENA_NATIVE AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # Every ARM64 processor has the vectors that Eigen uses.
    set(scena_native_flag -march=native)
endif()

# The flags of scena's own targets. They are private: none reaches a consumer.
function(scena_set_own_flags target)
    set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
    if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
        return()
    endif()
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast
        -Wnon-virtual-dtor -Woverloaded-virtual -fno-math-errno
        $<$<BOOL:${SCENA_WERROR}>:-Werror>
        # Clang 19 takes libstdc++ 12's own stable_sort for a use of something deprecated.
        $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
        # GCC 12 sees an overlap in any literal + std::string (its bug 105651).
        $<$<AND:$<CXX_COMPILER_ID:GNU>,$<VERSION_LESS:$<CXX_COMPILER_VERSION>,13>>:-Wno-restrict>
        # GCC 12 raises these two inside its own AVX-512 headers; Clang still checks them.
        "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
endfunction()

function(scena_add_program target)
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE scena::compiled)
    scena_set_own_flags(${target})
endfunction()

# In a unity build, compiles the sources of a program as this many units. Each unit pays for the
# library's headers once, and units compile side by side.
function(scena_compile_in_units target units)
    get_target_property(sources ${target} SOURCES)
    list(LENGTH sources count)
    math(EXPR size "(${count} + ${units} - 1) / ${units}")
    set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE ${size})
endfunction()

# For a program that takes longer to compile than to run.
function(scena_optimize_lightly target)
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endfunction()
