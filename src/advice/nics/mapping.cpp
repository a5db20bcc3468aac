#include "advice/nics/mapping.h"

#include <map>
#include <set>

#include "advice/nics/assignment.h"

namespace shmemtune {

bool same_ports(const Mapping& a, const Mapping& b) {
    return std::ranges::equal(a, b, std::ranges::is_permutation);
}

Mapper::Mapper(std::vector<const Gpu*> gpus, std::vector<NodePort> ports)
    : gpus_(std::move(gpus)), ports_(std::move(ports)) {
    std::set<double, std::greater<>> rates;
    for (const NodePort& at : ports_) {
        if (at.port->rate_gbps.known()) rates.insert(*at.port->rate_gbps);
    }
    std::map<std::string, std::size_t> cards;
    for (const NodePort& at : ports_) {
        card_of_port_.push_back(cards.try_emplace(at.card(), cards.size()).first->second);
        const auto rate = at.port->rate_gbps.get();
        slowness_of_port_.push_back(
            rate ? static_cast<int>(std::distance(rates.begin(), rates.find(*rate))) : 0);
    }
}

Mapping Mapper::best(std::size_t ports_per_pe) const {
    AssignmentProblem problem{{}, card_of_port_, slowness_of_port_, ports_per_pe};
    for (const Gpu* gpu : gpus_) {
        auto& row = problem.distances.emplace_back();
        for (const NodePort& at : ports_) row.push_back(*gpu->distance_to(at.id.hca));
    }
    Mapping mapping;
    for (const auto& own : solve_assignment(problem)) {
        auto& ids = mapping.emplace_back();
        for (const std::size_t port : own) ids.push_back(ports_[port].id);
    }
    return mapping;
}

std::optional<MappingScore> Mapper::score(const Mapping& mapping) const {
    if (mapping.size() != gpus_.size()) return std::nullopt;
    MappingScore score;
    std::vector<int> port_load(ports_.size());
    std::vector<int> card_load(ports_.size());
    for (std::size_t pe = 0; pe < mapping.size(); ++pe) {
        score.ports_per_pe.push_back(mapping[pe].size());
        for (const PortId& id : mapping[pe]) {
            const std::size_t port = std::ranges::find(ports_, id, &NodePort::id) - ports_.begin();
            if (port == ports_.size()) return std::nullopt;
            const auto cost = static_cast<int>(*gpus_[pe]->distance_to(id.hca));
            score.worst = std::max(score.worst, cost);
            score.total += cost;
            score.port_sharing += port_load[port]++;
            score.card_sharing += card_load[card_of_port_[port]]++;
            score.slowness += slowness_of_port_[port];
        }
    }
    return score;
}

}  // namespace shmemtune
