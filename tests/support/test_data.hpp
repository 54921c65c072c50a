#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "scena/core/config.hpp"

namespace scena::test {

/// For `doctest::skip`, so that a test which needs gzipped test data is reported as skipped.
inline bool lacks_test_data() {
    const char* directory = std::getenv("SCENA_TEST_DATA");
    return directory == nullptr || *directory == '\0' || SCENA_HAVE_ZLIB == 0;
}

/// A file of tests/originals: simulated counts, or an original program's output for them.
inline std::filesystem::path locate_original(const std::string& name) {
    return std::filesystem::path(__FILE__).parent_path() / ".." / "originals" / (name + ".csv");
}

/// The path `relative` below the directory SCENA_TEST_DATA. If that is unset, reports that the test
/// is skipped.
inline std::optional<std::filesystem::path> data_file(const std::string& relative) {
    const char* directory = std::getenv("SCENA_TEST_DATA");
    if (directory == nullptr || *directory == '\0') {
        MESSAGE("skipped: SCENA_TEST_DATA is not set");
        return std::nullopt;
    }
    if (relative.ends_with(".gz") && SCENA_HAVE_ZLIB == 0) {
        MESSAGE("skipped: this build has no zlib");
        return std::nullopt;
    }
    return std::filesystem::path(directory) / relative;
}

}  // namespace scena::test
