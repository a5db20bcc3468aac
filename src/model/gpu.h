#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/fact.h"
#include "model/pci.h"

namespace shmemtune {

struct PeerLink {
    Fact<bool> nvlink;
    Fact<bool> access;
    Fact<bool> atomics;
};

struct Gpu {
    int index = 0;  ///< As nvidia-smi numbers it.
    EvidenceRef seen;
    Fact<std::string> name;
    Fact<std::string> bus_id;
    Fact<std::string> uuid;
    Fact<std::string> compute_capability;
    Fact<std::string> nvlink_domain;  ///< Cluster UUID and clique, on multi-node NVLink.
    std::optional<PciPlace> place;
    std::map<std::string, Fact<Distance>, std::less<>> distances;  ///< By NIC name.
    std::map<int, PeerLink> peers;                                 ///< By GPU index.

    [[nodiscard]] Fact<Distance> distance_to(std::string_view nic) const {
        const auto found = distances.find(nic);
        return found == distances.end() ? Fact<Distance>() : found->second;
    }
};

}  // namespace shmemtune
