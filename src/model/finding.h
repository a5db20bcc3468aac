#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "model/evidence.h"

namespace shmemtune {

enum class Severity { error, warning, note };

constexpr auto names_of(Severity /*unused*/) {
    return std::to_array<std::string_view>({"error", "warning", "note"});
}

struct Finding {
    std::string id;  ///< Stable: scripts match on it.
    Severity severity = Severity::note;
    std::string message;
    std::string fix;
    Citations evidence;  ///< Null entries are allowed, and not shown.
};

using Findings = std::vector<Finding>;

/// Both lists as one, most important first.
inline Findings merged(Findings first, const Findings& second = {}) {
    first.insert(first.end(), second.begin(), second.end());
    std::ranges::stable_sort(first, {}, &Finding::severity);
    return first;
}

inline bool has_error(const Findings& findings) {
    return std::ranges::count(findings, Severity::error, &Finding::severity) > 0;
}

/// A fact that an answer waits for.
struct MissingFact {
    std::string id;
    std::string problem;
    std::string remedy;  ///< The flag or command that supplies it.
};

}  // namespace shmemtune
