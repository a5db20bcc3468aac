#pragma once

#include <optional>
#include <vector>

#include "model/job.h"
#include "model/node.h"

namespace shmemtune {

/// Which GPU each local PE runs on.
struct Binding {
    std::vector<const Gpu*> gpus;
    std::optional<MissingFact> missing;  ///< Set where `gpus` is a guess, or empty.
};

/// Throws UserError if the job names a GPU that the node lacks.
Binding bind_pes(const Node& node, const Job& job);

}  // namespace shmemtune
