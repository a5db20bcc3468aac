#pragma once

#include <optional>
#include <vector>

#include "advice/nics/ports.h"

namespace shmemtune {

/// The ports of each local PE.
using Mapping = std::vector<std::vector<PortId>>;

/// Whether each PE has the same ports in both, in any order.
bool same_ports(const Mapping& a, const Mapping& b);

/// All that makes one mapping better than another, but for the order of ports.
struct MappingScore {
    std::vector<std::size_t> ports_per_pe;
    int worst = 0;
    int total = 0;
    int port_sharing = 0;
    int card_sharing = 0;
    int slowness = 0;

    bool operator==(const MappingScore&) const = default;
};

/// Finds and judges mappings from some GPUs to ports whose distances are all known.
class Mapper {
public:
    /// Among equals the earlier of `ports` wins.
    Mapper(std::vector<const Gpu*> gpus, std::vector<NodePort> ports);

    [[nodiscard]] Mapping best(std::size_t ports_per_pe) const;

    /// None if it uses a port that is not among ours.
    [[nodiscard]] std::optional<MappingScore> score(const Mapping& mapping) const;

private:
    std::vector<const Gpu*> gpus_;
    std::vector<NodePort> ports_;
    std::vector<std::size_t> card_of_port_;
    std::vector<int> slowness_of_port_;
};

}  // namespace shmemtune
