#pragma once

#include <cstddef>
#include <map>

#include "evidence/readers/line.h"
#include "evidence/readers/node_draft.h"

namespace shmemtune {

/// Which hosts gave no answer to one command of pdsh or clush. A host that printed its evidence has
/// answered, whatever its exit code.
class UnansweredHosts {
public:
    /// Before the host's output is read.
    void note_output(NodeDraft& host);
    void note_failure(NodeDraft& host, const Line& line);

    /// Gives each such host its finding, and starts afresh.
    void end_command();

private:
    std::map<NodeDraft*, std::size_t> recognised_at_start_;
    std::map<NodeDraft*, Citations> failures_;
};

}  // namespace shmemtune
