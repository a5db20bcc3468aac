#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "advice/nics/mapping.h"
#include "model/settings.h"

/// The ways to write a mapping as settings. Only the model can tell which of them works.
namespace shmemtune {

struct NicSettings {
    Assignments wanted;
    std::vector<std::string> unwanted;
};

inline constexpr std::size_t own_setting = 1;

/// Leaves the choice to NVSHMEM.
NicSettings default_settings();

/// The values of NVSHMEM_HCA_PE_MAPPING that spell the mapping out: whole, then by its periods.
std::vector<NicSettings> shared_settings(const Mapping& mapping);

/// Through 3.7, several NICs for each PE come only from NVSHMEM's own choice, among a list.
std::vector<NicSettings> automatic_multi_nic_settings(const Mapping& mapping, bool ibgda);

/// Gives one PE its ports, whatever the other PEs have. Only the entry at `own_setting` differs
/// from one PE to the next.
NicSettings rank_settings(const Mapping& mapping, std::size_t pe);

/// The same settings, with a NVSHMEM_HCA_PREFIX that lets the mapping's devices through.
NicSettings with_prefix(NicSettings settings, const Mapping& mapping);

}  // namespace shmemtune
