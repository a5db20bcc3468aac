#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "model/pci.h"
#include "nvshmem/slots.h"

namespace shmemtune {

/// For each PE, indexes of slots or ports, in the order that NVSHMEM holds them.
using Picks = std::vector<std::vector<std::size_t>>;

/// NVSHMEM's own measure, taken from the two sysfs paths. It can differ from nvidia-smi's.
Distance path_distance(const PciPlace& gpu, const PciPlace& nic);

/// The choice by distance, with the mapping flag off. A row holds one PE's distance to each slot.
Picks automatic_picks(const std::vector<std::vector<Distance>>& distances, const Release& release);

/// The choice by local PE number, with the flag on.
Picks explicit_picks(std::size_t pes, const SlotList& slots, bool multi_port);

}  // namespace shmemtune
