#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "evidence/snapshot/capture.h"
#include "support/process.h"

/// What each rank of a preflight says of itself and its node. It travels as short lines on
/// standard output, the one channel that every launcher has.
namespace shmemtune {

/// Global ranks, the innermost launcher first.
inline constexpr std::array rank_variable_names{"SHMEMTUNE_RANK", "OMPI_COMM_WORLD_RANK",
                                                "PMI_RANK",       "PMIX_RANK",
                                                "PALS_RANKID",    "SLURM_PROCID"};

/// By nvidia-smi's names for the fields.
using GpuState = std::map<std::string, std::string>;

/// By `hca:port`, then by the counter's name.
using PortCounters = std::map<std::string, std::map<std::string, std::int64_t>>;

struct RankReport {
    int rank = 0;
    int local_rank = 0;
    std::string host;
    std::optional<int> gpu;  ///< The CUDA device that it will take. None if it sees no GPU.
    std::size_t line = 0;

    /// Only local rank 0 has these.
    std::string snapshot;
    std::vector<GpuState> gpus;
    PortCounters counters;
};

std::vector<std::string> report_lines(const RankReport& report);

/// In the order printed.
std::vector<RankReport> read_rank_reports(const std::string& output);

/// The clocks, power limit and throttling of each GPU.
std::vector<GpuState> query_gpus(CommandRunner& runner);

/// The pause, congestion and retransmit counters of each port, from sysfs and ethtool.
PortCounters read_port_counters(const std::string& root, CommandRunner& runner);

/// What a port has sent, in units of 4 bytes.
inline constexpr std::string_view sent_words_counter = "port_xmit_data";

/// "pause", "congestion", "retransmit" or "traffic"; empty for a counter of another kind.
std::string_view counter_kind(std::string_view name);

}  // namespace shmemtune
