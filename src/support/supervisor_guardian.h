#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "support/socket.h"
#include "support/supervisor.h"

namespace shmemtune {

struct Pipe {
    Descriptor reader;  ///< It does not block.
    Descriptor writer;
};

struct TaskPipes {
    Pipe out;
    Pipe err;
};

/// A process between us and the tasks. It adopts their orphans, so that none can slip away, and
/// ends them all when the tasks are done, when told to, or when our end of its socket closes.
class Guardian {
public:
    /// Throws UserError if the system has no process or descriptor left.
    explicit Guardian(const std::vector<Task>& tasks);
    ~Guardian();
    Guardian(const Guardian&) = delete;

    [[nodiscard]] const std::vector<TaskPipes>& pipes() const { return pipes_; }

    /// Readable once there is a verdict.
    [[nodiscard]] int lifeline() const { return lifeline_.get(); }

    void stop();

    /// The first failure before any `stop`, or 0. Nothing while a descendant is left.
    std::optional<int> verdict();

private:
    Descriptor lifeline_;
    std::vector<TaskPipes> pipes_;
    pid_t pid_ = -1;
};

}  // namespace shmemtune
