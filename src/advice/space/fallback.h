#pragma once

#include "advice/space/planned_space.h"
#include "support/names.h"

/// Whether a launch took the transport, the NIC handler and TMA that its candidate asks for.
/// NVSHMEM drops a plugin that fails and goes on, and says much of that only under NVSHMEM_DEBUG.
namespace shmemtune::tune {

enum class RouteTaken { as_intended, fell_back, not_shown };

constexpr auto names_of(RouteTaken /*unused*/) {
    return std::to_array<std::string_view>({"as-intended", "fell-back", "not-shown"});
}

struct RouteCheck {
    RouteTaken route = RouteTaken::not_shown;
    std::string why;  ///< A clause, as "IBGDA did not start". Empty if it ran as intended.
    Citations evidence;
};

/// For any launch, timed or proving. `log` names the output in the evidence. A candidate that asks
/// for nothing that could fall back ran as intended. A timed launch is mostly `not_shown`, which
/// is no failure. The baseline stays the baseline if it fell back, but the user should be told.
RouteCheck check_route(const PlannedSpace& planned, const Candidate& candidate,
                       std::string_view output, const std::string& log);

/// Whether it fell back in a way that the baseline does not. What the user's own settings already
/// suffer is no fault of a candidate that shares them.
bool falls_short(const RouteCheck& check, const RouteCheck& baseline);

/// Whether it asks for TMA or a route that the baseline does not: one untimed launch proves that.
bool needs_proof(const PlannedSpace& planned, const Candidate& candidate);

/// Equal for candidates that one proving launch covers. It reads well: "ibgda, NIC handler cpu".
std::string proof_key(const PlannedSpace& planned, const Candidate& candidate);

/// The candidate's whole environment, with the logging that a proving launch needs.
Variables proving_environment(Variables environment);

}  // namespace shmemtune::tune
