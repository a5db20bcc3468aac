#pragma once

#include "advice/tma/hazards.h"

namespace shmemtune::tma {

struct Remedy {
    Point point;
    Steps steps;
    std::optional<std::size_t> precedes;  ///< The statement that relies on it.
};

/// Where and how the hazard could be mended, the least costly first.
std::vector<Remedy> remedies_for(const Subject& subject, const Trial& trial, const Flow& flow,
                                 const Hazard& hazard);

/// In `if (tid == 0) { nvshmem_quiet(); ... }`, what a drain by all just before it makes needless:
/// the call, or the whole `if` where it holds nothing else.
std::optional<std::size_t> leaders_drain(const Subject& subject, const Remedy& remedy);

/// Whether every thread of a CTA gets to the point together, and can wait there for the others.
bool admits_barrier(const Trial& trial, Point point);

/// Whether the point's mark passes the test wherever it runs.
template <typename Test>
bool holds_at(const Trial& trial, Point point, const Test& test) {
    return std::ranges::all_of(trial, [&](const Flow& flow) {
        return std::ranges::all_of(flow.events(), [&](const Event& event) {
            return event.statement == nullptr || point_of(*event.statement) != point ||
                   test(flow, event);
        });
    });
}

}  // namespace shmemtune::tma
