#pragma once

#include "cli/command.h"
#include "cli/progress_line.h"
#include "experiment/paired/shell_runner.h"
#include "experiment/paired/stored_runner.h"

/// What the commands share that store their launches in `--out`, and go on with `--resume`.
namespace shmemtune {

/// Without the flags that only say where and how to print. Its commands run in the current folder.
RunRequest run_request(const std::string& command, const Invocation& invocation);

Invocation invocation_of(const RunRequest& request);

/// A new journal, or the one in --out if that holds the same request. Without --seed, one is drawn.
Journal open_run(RunRequest request, const Invocation& invocation, const Console& console);

/// That of --resume, which takes no flag that would change the request.
Journal resume_run(const std::string& command, const Invocation& invocation);

std::string resume_line(const Journal& journal);

/// Launches into a journal, and shows the progress. It refuses to go on under other settings of
/// NVSHMEM or of its transports than the run began with.
class LiveRun {
public:
    LiveRun(Journal& journal, Console& console);

    [[nodiscard]] StoredRunner& runner() { return stored_; }

    /// Shown from now on, in place of each launch's purpose and arm.
    void describe(std::string task) { task_ = std::move(task); }

private:
    std::string task_;
    ProgressLine progress_;
    ShellArmRunner shell_;
    StoredRunner stored_;
};

}  // namespace shmemtune
