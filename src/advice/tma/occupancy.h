#pragma once

#include "advice/tma/refusals.h"
#include "nvshmem/donation.h"

namespace shmemtune::tma {

/// What the donation does to one launch. Registers may hold the counts lower.
struct Occupancy {
    SourcePlace place;
    std::optional<std::int64_t> threads;
    std::optional<std::int64_t> ctas;
    std::int64_t own_bytes = 0;  ///< Static and dynamic; the least, if `own_bytes_text` is set.
    std::string own_bytes_text;  ///< The dynamic part, where it is no known number.
    std::int64_t ctas_per_sm_before = 0;
    std::int64_t ctas_per_sm_after = 0;
    bool must_be_resident = false;  ///< It is cooperative, or its CTAs may wait for each other.
};

bool can_donate_all(const Subject& subject);
bool has_sm_for_each_cta(const Subject& subject, const Occupancy& launch);

/// One for each launch. Adds an obstacle where one no longer fits, and a doubt where it may not.
std::vector<Occupancy> weigh_launches(const Subject& subject, Donation donation,
                                      Obstacles& obstacles, std::vector<std::string>& unverified);

}  // namespace shmemtune::tma
