#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "support/file_tree.h"
#include "support/shell.h"

namespace shmemtune::test {

inline const std::string stand_in = SOURCE_DIR "/tests/fixtures/stand_in.sh";

/// Runs the real executable in a folder of its own, on a machine that seems to have two GPUs.
class BenchSite {
public:
    explicit BenchSite(Variables site = {{"PATH", value_of(process_environment(), "PATH")}})
        : environment(std::move(site)) {
        folder.write_script("bin/nvidia-smi", R"(#!/bin/sh
case $1 in
*clocks.sm*) printf '%s, GPU-%s, 1980, 1980, 2619, 700, 700, 40\n' 0 0 1 1 ;;
*throttle_reasons*) printf '%s\n' "${NVSHMEM_STAND_IN_THROTTLE:-0x0000000000000001}" 0x0000000000000001 ;;
*pci.bus_id*) printf 'index, name, pci.bus_id\n0, Stand-in, 0000:00:00.0\n1, Stand-in, 0000:01:00.0\n' ;;
*compute_cap*) printf 'index, compute_cap\n0, 9.0\n1, 9.0\n' ;;
esac
)");
        environment["PATH"] = folder.path() + "/bin:" + environment["PATH"];
        environment["XDG_CACHE_HOME"] = folder.path() + "/cache";
        environment["NVSHMEM_STAND_IN_PIDS"] = folder.path() + "/pids";
    }

    /// In the script, `shmemtune` is the executable.
    [[nodiscard]] Reply shell(const std::string& script) const {
        const std::string opening = "cd " + shell_quote(folder.path()) +
                                    " && PATH=" + shell_quote(parent_folder(SHMEMTUNE_PATH)) +
                                    ":$PATH && ";
        const CommandResult result =
            run_shell(opening + "{ " + script + "\n} 2>stderr", environment);
        return {result.status, result.output, folder.read("stderr")};
    }

    /// With the stand-in, into the folder `out`.
    [[nodiscard]] static std::string command(const std::string& arguments) {
        return "shmemtune bench --out out --format json --program " + shell_quote(stand_in) + " " +
               arguments;
    }

    [[nodiscard]] Reply bench(const std::string& arguments) const {
        return shell(command(arguments));
    }

    TempFolder folder;
    Variables environment;
};

/// "valid invalid": the status of each run of each placement.
inline std::string run_statuses(const nlohmann::json& report) {
    std::string statuses;
    for (const auto& placement : report["placements"]) {
        for (const auto& run : placement["runs"])
            statuses += (statuses.empty() ? "" : " ") + run["status"].get<std::string>();
    }
    return statuses;
}

}  // namespace shmemtune::test
