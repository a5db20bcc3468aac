#pragma once

#include <string>
#include <vector>

namespace shmemtune {

/// A node's GPUs and ports in nested frames, drawn once for each mapping between them.
struct NodeDiagram {
    struct Device {
        std::string name;
        std::string note;     ///< A word beside the name.
        std::string details;  ///< Shown on hover.
        bool is_left_out = false;
    };
    /// Devices behind one switch or host bridge. Without a label they merely share the domain.
    struct Cluster {
        std::string label;
        std::vector<std::size_t> gpus;
        std::vector<std::size_t> ports;
    };
    struct Domain {
        std::string label;
        bool is_placed = true;  ///< Otherwise it only gathers devices whose place is unknown.
        std::vector<Cluster> clusters;
    };
    struct Link {
        std::size_t gpu = 0;
        std::size_t port = 0;
        std::string distance;
        bool is_far = false;
    };
    struct Panel {
        std::string title;
        std::string summary;
        std::vector<Link> links;
    };

    std::vector<Device> gpus;
    std::vector<Device> ports;
    std::vector<Domain> domains;  ///< Each device is in one cluster.
    std::vector<Panel> panels;    ///< With none, the node is drawn once, with its wiring.
};

}  // namespace shmemtune
