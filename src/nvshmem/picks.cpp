#include "nvshmem/picks.h"

#include <numeric>

namespace shmemtune {
namespace {

/// PIX and PXB are equally good to NVSHMEM; only the sort order tells them apart.
bool is_worse(Distance a, Distance b) {
    return std::max(a, Distance::pxb) > std::max(b, Distance::pxb);
}

struct Pick {
    std::size_t slot;
    Distance distance;
};

std::vector<Pick> nearest_first(const std::vector<Distance>& distances) {
    std::vector<Pick> candidates;
    for (std::size_t slot = 0; slot < distances.size(); ++slot) {
        candidates.push_back({slot, distances[slot]});
    }
    std::ranges::stable_sort(candidates, {}, &Pick::distance);
    return candidates;
}

void move_if_crowded(Pick& pick, const std::vector<Pick>& candidates, std::vector<int>& load) {
    for (const Pick& candidate : candidates) {
        if (load[pick.slot] < 2 || is_worse(candidate.distance, pick.distance)) return;
        if (load[pick.slot] - load[candidate.slot] < 2) continue;
        --load[pick.slot];
        ++load[candidate.slot];
        pick = candidate;
    }
}

}  // namespace

Distance path_distance(const PciPlace& gpu, const PciPlace& nic) {
    const std::string& path = gpu.sysfs_path;
    const auto parting = std::ranges::mismatch(path, nic.sysfs_path).in1;
    const auto shared = std::count(path.begin(), parting, '/');
    if (shared <= 3) return gpu.numa_node == nic.numa_node ? Distance::node : Distance::sys;
    if (shared == 4) return Distance::phb;
    return shared == std::ranges::count(path, '/') - 1 ? Distance::pix : Distance::pxb;
}

Picks automatic_picks(const std::vector<std::vector<Distance>>& distances, const Release& release) {
    const std::size_t pes = distances.size();
    const std::size_t slots = distances.front().size();
    const std::size_t quota = std::max<std::size_t>(1, slots / pes);

    std::vector<std::vector<Pick>> candidates;
    std::vector<std::vector<Pick>> taken(pes);
    std::vector<int> load(slots);
    for (std::size_t pe = 0; pe < pes; ++pe) {
        const auto& own = candidates.emplace_back(nearest_first(distances[pe]));
        for (std::size_t j = 0; j < quota && !is_worse(own[j].distance, own[0].distance); ++j) {
            taken[pe].push_back(own[j]);
            ++load[own[j].slot];
        }
    }

    Picks picks(pes);
    for (std::size_t pe = 0; pe < pes; ++pe) {
        for (std::size_t j = 0; j < taken[pe].size(); ++j) {
            // Through 3.4.5 a pick's running number is mistaken for its PE's.
            const std::size_t walker =
                release.has(Behaviour::balances_every_pick) ? pe : pe * quota + j;
            if (walker < pes) move_if_crowded(taken[pe][j], candidates[walker], load);
            picks[pe].push_back(taken[pe][j].slot);
        }
    }
    return picks;
}

Picks explicit_picks(std::size_t pes, const SlotList& slots, bool multi_port) {
    const std::size_t count = slots.ports.size();
    const bool blocks = multi_port && slots.filter != HcaFilter::none && count > pes;
    const std::size_t spare = slots.filter == HcaFilter::mapping ? count % pes : 0;
    Picks picks(pes);
    for (std::size_t pe = 0; pe < pes; ++pe) {
        picks[pe].resize(blocks ? count / pes + (pe < spare ? 1 : 0) : 1);
        const std::size_t first = blocks ? pe * (count / pes) + std::min(pe, spare) : pe % count;
        std::iota(picks[pe].begin(), picks[pe].end(), first);
    }
    return picks;
}

}  // namespace shmemtune
