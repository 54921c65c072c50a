#include <iostream>
#include <string>

#include "benchmark.hpp"

int main(int argc, char** argv) {
    using namespace scena::benchmark;
    const auto job = registered_jobs().find(argc > 1 ? argv[1] : "");
    if (job == registered_jobs().end()) {
        std::cerr
            << "usage: scena_benchmark JOB [ARGUMENT...] [--threads N] [--memory BYTES]\njobs:";
        for (const auto& entry : registered_jobs()) std::cerr << ' ' << entry.first;
        std::cerr << '\n';
        return 2;
    }
    try {
        Arguments arguments;
        for (int i = 2; i < argc; ++i) {
            const std::string word = argv[i];
            if (word == "--threads" && i + 1 < argc) {
                arguments.context.threads = std::stoi(argv[++i]);
            } else if (word == "--memory" && i + 1 < argc) {
                arguments.context.memory = std::stoull(argv[++i]);
            } else {
                arguments.words.push_back(word);
            }
        }
        std::cout.precision(8);
        job->second(arguments);
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
