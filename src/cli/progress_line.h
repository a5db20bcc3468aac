#pragma once

#include <chrono>
#include <string>

#include "cli/command.h"

namespace shmemtune {

/// One rewritten line on a terminal. In a pipe, a line for each new task and one every half minute.
class ProgressLine {
public:
    explicit ProgressLine(Console& console) : console_(console) {}
    ~ProgressLine();
    ProgressLine(const ProgressLine&) = delete;

    void show(const std::string& task, std::optional<double> seconds_left = std::nullopt);

private:
    Console& console_;
    std::string task_;
    std::chrono::steady_clock::time_point started_;
    std::chrono::steady_clock::time_point printed_;
};

}  // namespace shmemtune
