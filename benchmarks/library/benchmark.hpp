#pragma once

#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/core/types.hpp"

/// Jobs that time the library. Each prints lines of `name=value`, which run.py collects.

namespace scena::benchmark {

/// What follows the job's name on the command line, and the context from --threads and --memory.
struct Arguments {
    std::vector<std::string> words;
    Context context;

    [[nodiscard]] const std::string& text(std::size_t position) const { return words.at(position); }
    [[nodiscard]] Index count(std::size_t position) const { return std::stol(text(position)); }
    [[nodiscard]] double number(std::size_t position) const { return std::stod(text(position)); }
};

/// A figure for the table's last column, such as a distance that shows two answers agree.
template <class Value>
void report(const std::string& name, const Value& value) {
    std::cout << name << '=' << value << '\n';
}

/// Runs the part of a job that counts, and returns its result. If called again, the fastest counts.
template <class Work>
auto timed(const Work& work) {
    struct Stopwatch {
        std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
        ~Stopwatch() {
            report("seconds",
                   std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        }
    };
    const Stopwatch stopwatch;
    return work();
}

using Job = std::function<void(const Arguments&)>;

inline std::map<std::string, Job>& registered_jobs() {
    static std::map<std::string, Job> jobs;
    return jobs;
}

struct Registration {
    Registration(std::string name, Job job) {
        registered_jobs().emplace(std::move(name), std::move(job));
    }
};

}  // namespace scena::benchmark
