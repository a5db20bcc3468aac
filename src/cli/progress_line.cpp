#include "cli/progress_line.h"

#include <ostream>
#include <utility>

#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr auto erase_line = "\r\033[K";

std::string duration_text(double seconds) {
    return seconds < 90 ? formatted("{:.0f} s", std::max(seconds, 1.0))
                        : formatted("{:.0f} min", seconds / 60);
}

}  // namespace

ProgressLine::~ProgressLine() {
    if (console_.err_is_terminal && !task_.empty()) console_.err << erase_line << std::flush;
}

void ProgressLine::show(const std::string& task, std::optional<double> seconds_left) {
    const auto now = std::chrono::steady_clock::now();
    const bool is_new = std::exchange(task_, task) != task;
    if (is_new) started_ = now;
    if (!is_new && !console_.err_is_terminal && now - printed_ < std::chrono::seconds(30)) return;
    printed_ = now;
    const std::string so_far =
        is_new ? ""
               : formatted(" for {}",
                           duration_text(std::chrono::duration<double>(now - started_).count()));
    const std::string left =
        seconds_left ? formatted(", about {} left", duration_text(*seconds_left)) : "";
    const std::string line = printable(task + so_far + left);
    console_.err << (console_.err_is_terminal ? erase_line + line : line + "\n") << std::flush;
}

}  // namespace shmemtune
