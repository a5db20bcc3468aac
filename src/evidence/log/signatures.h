#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace shmemtune {

/// What a line proves. Where it has values, they are its pattern's `*` in order.
enum class LogMeaning {
    harmless,
    version,              ///< The version.
    transport_requested,  ///< Its name.
    transport_started,    ///< Its name.
    ibgda_started,
    gdaki_started,
    remote_init_failed,  ///< The name that was requested.
    named_init_failed,   ///< IBGDA or P2P.
    connect_failed,
    plugin_failed,
    ibgda_handler,  ///< The handler.
    pe_of_process,  ///< The PE.
    nic_used,       ///< The PE first, the HCA last.
    device_listed,  ///< Verbs index, count, HCA.
    slot_listed,    ///< Slot, count, verbs index.
    slot_picked,    ///< The slot last.
    mapped_peers,   ///< The PEs.
    peer_reach,     ///< PE, bits, peer.
    node_team,      ///< Its size last.
    rail_team,      ///< Its size last, which is the number of nodes.
    gpu_team,       ///< Its size last.
    gpu_shared,
    mpg_limited,
    mpg_full,
    waits_supported,  ///< Whether or not a GPU is shared.
    fatal,
    launcher_failed,  ///< Fatal too, but often only the result of another line.
};

struct LogMatch {
    LogMeaning meaning;
    std::vector<std::string_view> values;  ///< Parts of the text that was matched.
};

/// The first signature that stands anywhere in the text.
std::optional<LogMatch> match_signature(std::string_view text);

}  // namespace shmemtune
