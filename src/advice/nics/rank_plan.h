#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "advice/nics/local_rank.h"
#include "advice/nics/nic_settings.h"

namespace shmemtune {

/// What one rank sets before it becomes the user's program.
struct RankPlan {
    NicSettings settings;
    std::string summary;
    std::vector<MissingFact> missing;  ///< Any of these keeps the program from starting.
};

/// The ports of each local PE, as `exec --nics` takes them: commas between PEs, plus signs
/// between one PE's ports.
std::string plan_text(const Mapping& mapping);
Mapping parse_plan(std::string_view text);

/// `node` has only its settings, and perhaps its version.
RankPlan plan_from_mapping(const Mapping& mapping, const LocalRank& rank, const Node& node);

/// Every rank of a node solves the same problem, and takes its own part of the answer.
RankPlan plan_from_node(Node node, Job job, const LocalRank& rank, const Variables& environment);

}  // namespace shmemtune
