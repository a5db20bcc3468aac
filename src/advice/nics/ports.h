#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/job.h"
#include "model/node.h"

namespace shmemtune {

struct NodePort {
    PortId id;
    const Nic* nic;
    const Port* port;  ///< Has no facts where no listing shows the NIC's ports.

    /// Equal for ports that share a PCIe link.
    [[nodiscard]] std::string card() const;
};

/// Every port in the node's order. A NIC that no listing shows counts as one.
std::vector<NodePort> ports_of(const Node& node);

/// Whether any input tells the state of ports, so that a NIC it leaves out is out of reach.
bool has_port_listing(const Node& node);

struct ExcludedPort {
    PortId id;
    std::string reason;
    EvidenceRef evidence;
};

struct PortSurvey {
    std::vector<NodePort> eligible;  ///< In `hca:port` order. Provisional while facts are missing.
    std::vector<ExcludedPort> excluded;
    std::optional<LinkLayer> link_layer;
    std::vector<MissingFact> missing;
};

/// Sorts the ports into those that a mapping for these GPUs may use, and the rest.
PortSurvey survey_ports(const Node& node, const Job& job, std::optional<Transport> transport,
                        const std::vector<const Gpu*>& gpus);

}  // namespace shmemtune
