#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "evidence/log/log_line.h"
#include "evidence/log/signatures.h"
#include "model/startup_log.h"

namespace shmemtune {

/// Joins the lines of a log that tell, only together, which peers and NICs each PE reaches.
class PeerEvidence {
public:
    /// Lines of any other meaning are passed over.
    void read(const LogLine& line, const LogMatch& match, const EvidenceRef& evidence);

    /// Call it once the log's transports are known.
    void conclude(StartupLog& log) const;

private:
    struct Process {
        std::optional<int> pe;
        std::string source;
        std::set<int> slots;
    };
    /// Untagged lines of several processes, or of two plugins, can disagree. Then none is used.
    struct DeviceLists {
        std::map<int, Fact<std::string>> name_of_device;
        std::map<int, Fact<int>> device_of_slot;
    };

    Process& process_of(const LogLine& line);
    [[nodiscard]] Fact<bool> all_peers_mapped() const;
    [[nodiscard]] std::vector<std::string> picked_nics(const Process& process) const;

    std::map<std::pair<std::string, int>, Process> processes_;  ///< By host and pid.
    std::map<std::string, DeviceLists> lists_;                  ///< By launcher's tag.
    std::map<int, std::vector<std::string>> nics_used_;

    int highest_pe_ = 0;
    int node_pes_ = 0;
    int nodes_ = 0;
    std::vector<std::pair<std::size_t, EvidenceRef>> mapped_counts_;
    std::map<std::pair<int, int>, Fact<bool>> maps_peer_;
};

}  // namespace shmemtune
