#include "evidence/intake/host_headings.h"

#include "evidence/intake/intake.h"
#include "evidence/readers/paste.h"
#include "support/format.h"
#include "support/host_ranges.h"

namespace shmemtune {
namespace {

/// clush draws 15 dashes and dshbak 16. A title of someone's own seldom has just those.
bool is_heading_rule(std::string_view line) {
    return (line.size() == 15 || line.size() == 16) && trim(line, "-").empty();
}

}  // namespace

std::vector<std::string> HostHeadings::hosts_in(std::string_view title) const {
    const auto parts = words(title);
    auto hosts = parts.empty() ? std::nullopt : expand_hosts(parts.front(), max_nodes);
    if (!hosts || parts.size() > 2) return {};
    if (parts.size() == 2 && parts.back() != formatted("({})", hosts->size())) return {};
    // Alone, a word such as "topology" or "H100" is more likely a title.
    const bool looks_like_host =
        std::ranges::any_of(title, is_digit) && !contains(title, "_") && lower(title) == title;
    if (!looks_like_host && hosts->size() == 1 && !saw_command_ && hosts_.empty()) return {};
    return std::move(*hosts);
}

bool HostHeadings::read(std::string_view line) {
    line = trim(line, "> \t");
    const bool is_command = runs_on_many_hosts(line);
    saw_command_ |= is_command;
    std::string_view rest = line;
    const bool is_prompt = !hosts_.empty() && take_prompt(rest);
    if (std::exchange(at_start_, false)) echoes_commands_ = is_prompt;
    if (is_command || (is_prompt && !echoes_commands_)) hosts_.clear();
    const bool is_rule = is_heading_rule(line);
    if (is_rule && !proposed_.empty()) {
        hosts_ = std::exchange(proposed_, {});
        at_start_ = true;
        return true;
    }
    proposed_.clear();
    if (std::exchange(after_rule_, is_rule) && !is_rule) proposed_ = hosts_in(line);
    return is_rule;
}

}  // namespace shmemtune
