#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/finding.h"
#include "model/search_space.h"
#include "model/version.h"

namespace shmemtune::tune {

/// Settings, or values of one, that are not searched.
struct LeftOut {
    std::vector<std::string> names;
    std::string reason;  ///< A clause.

    bool operator==(const LeftOut&) const = default;
};

/// What a run searches and why. It holds all that is needed to launch and judge a candidate later.
struct PlannedSpace {
    SearchSpace space;
    std::vector<std::string> reasons;  ///< Why each factor is in.
    std::vector<LeftOut> left_out;
    std::vector<std::string> facts;  ///< What the choice rests on, as "NVSHMEM 3.9.1" or "2 PEs".
    Findings findings;

    std::optional<Version> release;
    /// NVSHMEM's settings that no factor varies: from the environment, the command, config files.
    Variables fixed;
    /// NVSHMEM's and libfabric's settings that the baseline owes to the environment alone.
    Variables inherited;
    bool shares_gpu = false;  ///< The job is known to have more PEs on a node than GPUs.

    /// Nothing is to be launched, and the findings say why: exit status 3. If not, there is a
    /// factor with two levels or more.
    [[nodiscard]] bool is_withheld() const { return has_error(findings); }
};

/// One line of JSON, which every later release reads back.
std::string stored_text(const PlannedSpace& planned);

/// Throws InputError, which names `file`, if the text is damaged or of a later release.
PlannedSpace read_planned_space(std::string_view text, const std::string& file);

}  // namespace shmemtune::tune
