#include "experiment/paired/ruling.h"

#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {

Findings Ruling::findings() const {
    if (id.empty()) return {};
    Finding finding{id, withholds() ? Severity::warning : Severity::error, sentence(reason), fix};
    if (!log.empty()) finding.evidence = {cite({.file = log})};
    return {finding};
}

std::string build_failure(const ArmOutput& build) {
    const auto lines = words(build.text, "\r\n");
    const auto error =
        std::ranges::find_if(lines, [](std::string_view line) { return icontains(line, "error"); });
    if (build.timed_out || lines.empty()) return "--build " + build.failure();
    return formatted("{:.200}", trim(error == lines.end() ? lines.back() : *error));
}

}  // namespace shmemtune
