#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "support/names.h"

namespace shmemtune {

/// How a claim is known.
enum class Basis { inferred, observed, stated, documented, source };

constexpr auto names_of(Basis /*unused*/) {
    return std::to_array<std::string_view>(
        {"inferred", "observed", "stated", "documented", "source"});
}

/// The place that a claim rests on.
struct Evidence {
    std::string file;      ///< A file, a command or a flag.
    std::size_t line = 0;  ///< 0 where there is no line to name.
    std::string text;
    Basis basis = Basis::observed;

    [[nodiscard]] std::string place() const {
        return line > 0 ? file + ":" + std::to_string(line) : file;
    }
};

/// Shared, since one line of a matrix backs many facts.
using EvidenceRef = std::shared_ptr<const Evidence>;
using Citations = std::vector<EvidenceRef>;

inline EvidenceRef cite(Evidence evidence) {
    return std::make_shared<const Evidence>(std::move(evidence));
}

inline EvidenceRef stated_by(const std::string& flag, const std::string& value) {
    return cite({flag, 0, flag + " " + value, Basis::stated});
}

/// The same place, for a conclusion that it only suggests.
inline EvidenceRef inferred_from(const EvidenceRef& evidence) {
    return cite({evidence->file, evidence->line, evidence->text, Basis::inferred});
}

}  // namespace shmemtune
