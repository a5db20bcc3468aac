#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "measure/launch/launcher.h"
#include "model/nic.h"
#include "support/names.h"

/// A package is a plan and the raw output of its steps. All else is worked out from those two, so
/// one that was cut short, or run by a script, reads like any other.
namespace shmemtune {

/// One launch.
struct Step {
    enum class Role { preflight, init, measure, counters, closing };

    std::string name;  ///< Of its files, such as "02-sanity".
    Role role = Role::measure;
    std::string run;  ///< Steps with the same one repeat each other.
    std::vector<std::string> tests;
    Launch launch;
    std::string command;  ///< As shell.
    std::string missing;  ///< Why it cannot run, if it cannot.
};

constexpr auto names_of(Step::Role /*unused*/) {
    return std::to_array<std::string_view>({"preflight", "init", "measure", "counters", "closing"});
}

constexpr auto names_of(ProgramKind /*unused*/) {
    return std::to_array<std::string_view>({"own", "perftest", "none"});
}

/// A GPU and its port, on one node.
struct RailEnd {
    int gpu = 0;
    PortId port;
    std::optional<double> rate_gbps;
};

/// The same place on the two nodes.
using Rail = std::vector<RailEnd>;

/// The steps of one placement, which share a folder.
struct Stage {
    std::string name;
    Placement placement;
    std::vector<Step> steps;
};

struct Plan {
    std::string created;  ///< UTC.
    std::vector<std::string> selection;
    std::string launcher;
    bool dry_run = false;
    Variables inherited;              ///< The user's own settings.
    std::string requested_transport;  ///< By `--transport`.
    std::map<std::string, std::string>
        build;  ///< The prefix, NVSHMEM's version, nvcc, the architecture.
    std::vector<std::string> unavailable;  ///< Placements that could not be had, and why.
    std::vector<Rail> rails;
    std::vector<Stage> stages;
    std::string stopped;  ///< Why the collection ended early, if no step's output says it.
};

struct Package {
    std::string folder;
    Plan plan;
    std::map<std::string, LaunchResult> results;  ///< By `path_of` the step. Only those that ended.

    [[nodiscard]] const LaunchResult* result_of(const Stage& stage, const Step& step) const {
        const auto found = results.find(path_of(stage, step));
        return found == results.end() ? nullptr : &found->second;
    }

    /// Relative to the folder, and without the suffix.
    static std::string path_of(const Stage& stage, const Step& step) {
        return stage.name + "/" + step.name;
    }
};

}  // namespace shmemtune
