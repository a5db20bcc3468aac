#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/fact.h"
#include "model/version.h"

namespace shmemtune {

struct Plugin {
    std::set<int> majors;  ///< The M of each `.so.M` seen.
    EvidenceRef evidence;
};

struct OtherInstallation {
    std::string prefix;
    std::optional<Version> version;
    EvidenceRef evidence;
};

/// The one NVSHMEM that advice is about.
struct Installation {
    Fact<std::string> prefix;
    std::string found_by;
    Fact<Version> version;
    std::map<std::string, Plugin, std::less<>> plugins;
    EvidenceRef plugin_inventory;  ///< Set where `plugins` is known to be complete.
    std::vector<OtherInstallation> others;
};

struct Libfabric {
    Fact<Version> version;
    std::map<std::string, EvidenceRef, std::less<>> providers;
    EvidenceRef provider_inventory;  ///< Set where `providers` is known to be complete.
};

struct Ucx {
    Fact<Version> version;
    Fact<bool> multithreaded;
    Fact<bool> cuda_memory;
};

struct Software {
    Installation nvshmem;
    Fact<std::string> gpu_driver;
    Fact<bool> peer_mapping_override;
    Fact<bool> peermem;  ///< nvidia_peermem or nv_peer_mem is loaded.
    Fact<bool> gdrdrv;
    Fact<bool> imex_channel;
    Fact<Version> ofed;
    Libfabric libfabric;
    Ucx ucx;
};

}  // namespace shmemtune
