#include "experiment/tma/placement.h"

#include <set>

#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

std::vector<std::string> distinct_among(const std::vector<SeenPe>& pes,
                                        std::string SeenPe::* field) {
    std::set<std::string> values;
    for (const SeenPe& pe : pes) values.insert(pe.*field);
    return {values.begin(), values.end()};
}

}  // namespace

PePlacement placement_of(const ProbeEvents& events) {
    PePlacement placement;
    std::map<int, SeenPe> by_number;
    for (const ProbeEvent& event : events.all("pe")) {
        const auto pe = static_cast<int>(event.number("pe"));
        if (pe < 0 || event.text("gpu").empty()) continue;
        by_number[pe] = {pe, event.text("host"), event.text("gpu"),
                         join(split(event.text("model"), '_'), " ")};
        placement.count = std::max(placement.count, static_cast<int>(event.number("pes")));
    }
    for (const auto& [number, pe] : by_number) placement.pes.push_back(pe);
    const std::size_t gpus = distinct_among(placement.pes, &SeenPe::gpu).size();
    placement.shares_gpu = gpus < placement.pes.size();
    if (placement.pes.empty() || std::ssize(placement.pes) != placement.count) return placement;
    placement.spread = placement.count == 1 ? PeSpread::one_pe
                       : gpus == 1          ? PeSpread::same_gpu
                       : distinct_among(placement.pes, &SeenPe::host).size() == 1
                           ? PeSpread::same_node
                           : PeSpread::several_nodes;
    return placement;
}

std::string describe_placement(const PePlacement& placement) {
    const std::string models = list_of(distinct_among(placement.pes, &SeenPe::model));
    switch (placement.spread) {
        case PeSpread::one_pe: return formatted("there was one PE, on one GPU ({})", models);
        case PeSpread::same_gpu:
            return formatted("{} PEs shared one GPU ({})", placement.count, models);
        case PeSpread::same_node:
        case PeSpread::several_nodes:
            return formatted("{} PEs were on {} GPUs ({}) of {}", placement.count,
                             distinct_among(placement.pes, &SeenPe::gpu).size(), models,
                             count_of(distinct_among(placement.pes, &SeenPe::host).size(), "node"));
        case PeSpread::unknown: break;
    }
    if (placement.pes.empty()) return "where the PEs were was not observed";
    return formatted("only {} of {} PEs said where they were{}", placement.pes.size(),
                     placement.count, placement.shares_gpu ? ", and some shared a GPU" : "");
}

}  // namespace shmemtune
