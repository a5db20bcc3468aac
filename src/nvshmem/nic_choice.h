#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "nvshmem/picks.h"

namespace shmemtune {

inline constexpr std::size_t most_nics_per_pe = 15;

/// A node as NVSHMEM sees it.
struct PluginView {
    std::vector<PluginPort> ports;
    /// By GPU, then by port. It holds every GPU of the node, in bus order.
    std::vector<std::vector<std::optional<Distance>>> distances;
};

struct NicChoice {
    enum class Outcome { chosen, fails, unknown };

    Outcome outcome = Outcome::chosen;
    std::string reason;              ///< Why it fails, or is unknown.
    std::vector<std::size_t> slots;  ///< The port in each slot.
    Picks ports;                     ///< The ports that each local PE ends up using.
};

constexpr auto names_of(NicChoice::Outcome /*unused*/) {
    return std::to_array<std::string_view>({"chosen", "fails", "unknown"});
}

/// Whether settings can give a PE more than one NIC.
bool supports_several_nics(Transport transport, const Release& release);

/// What NVSHMEM picks for the local PEs of one world. `gpus` holds each PE's row in the view.
NicChoice choose_nics(const PluginView& view, const std::vector<std::size_t>& gpus,
                      Transport transport, const Release& release,
                      const EffectiveSettings& settings);

}  // namespace shmemtune
