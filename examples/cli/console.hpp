#pragma once

#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>
#include <string_view>

#include "scena/core/context.hpp"

namespace scena::cli {

/// Writes notes and progress to standard error. On a terminal one line is redrawn; otherwise a line
/// is appended every few seconds.
class Console {
public:
    ~Console() { erase(); }

    void print(std::string_view text) {
        erase();
        std::fputs(concat(text, '\n').c_str(), stderr);
    }

    void show(const Progress& progress) {
        const auto now = Clock::now();
        if (progress.stage != stage_ || progress.fraction < fraction_) {
            stage_ = progress.stage;
            started_ = now;
        }
        fraction_ = progress.fraction;
        if (fraction_ >= 1) return erase();
        if (Seconds(now - shown_).count() < (terminal_ ? 0.2 : 3)) return;
        shown_ = now;
        const double elapsed = Seconds(now - started_).count();
        std::string line = concat(stage_, ": ", static_cast<int>(100 * fraction_), '%');
        if (fraction_ > 0 && elapsed > 0.5)
            line += concat(", ", duration(elapsed * (1 - fraction_) / fraction_), " left");
        std::fprintf(stderr, terminal_ ? "\r%.78s\033[K" : "%s\n", line.c_str());
        drawn_ = terminal_;
    }

private:
    using Clock = std::chrono::steady_clock;
    using Seconds = std::chrono::duration<double>;

    static std::string duration(double seconds) {
        if (seconds < 100) return concat(std::ceil(seconds), " s");
        if (seconds < 6000) return concat(std::round(seconds / 60), " min");
        return concat(std::round(seconds / 360) / 10, " h");
    }

    void erase() {
        if (drawn_) std::fputs("\r\033[K", stderr);
        drawn_ = false;
    }

    bool terminal_ = isatty(STDERR_FILENO) != 0;
    bool drawn_ = false;
    std::string stage_;
    double fraction_ = 0;
    Clock::time_point started_ = Clock::now();
    Clock::time_point shown_ = started_;
};

}  // namespace scena::cli
