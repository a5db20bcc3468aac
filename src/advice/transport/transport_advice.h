#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advice/transport/fit.h"
#include "advice/transport/selection.h"
#include "nvshmem/queue_pairs.h"

namespace shmemtune {

enum class Confidence { low, medium, high };

constexpr auto names_of(Confidence /*unused*/) {
    return std::to_array<std::string_view>({"low", "medium", "high"});
}

struct QueuePairRow {
    Transport transport;
    std::string mode;  ///< DeepEP's; empty for any other job.
    std::optional<int> world_size;
    QueuePairs pairs;
};

struct TransportAdvice {
    std::vector<Candidate> candidates;  ///< All eight, in the order of `Transport`.
    std::optional<Transport> recommendation;
    std::optional<MissingFact> withheld;
    Selection selection;
    std::optional<Transport> runner_up;
    std::string runner_up_reason;
    Fit fit;
    std::vector<QueuePairRow> queue_pairs;
    Confidence confidence = Confidence::low;
    std::vector<std::string> unknowns;
    std::vector<std::string> follow_up_checks;

    [[nodiscard]] const Candidate& candidate(Transport transport) const {
        return candidates[static_cast<std::size_t>(transport)];
    }
};

TransportAdvice advise_transport(const Node& node, const Job& job);

}  // namespace shmemtune
