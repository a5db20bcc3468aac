#include "measure/profile/ncu_values.h"

#include "support/parse_number.h"
#include "support/quantity.h"
#include "support/signature.h"
#include "support/text.h"

namespace shmemtune {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

constexpr auto labelled_metrics = std::to_array<Pair>({
    {"Duration", duration_metric},
    {"DRAM Frequency", "dram__cycles_elapsed.avg.per_second"},
    {"Memory Frequency", "dram__cycles_elapsed.avg.per_second"},
    {"SM Frequency", "gpc__cycles_elapsed.avg.per_second"},
    {"Elapsed Cycles", "gpc__cycles_elapsed.max"},
    {"SM Active Cycles", "sm__cycles_active.avg"},
    {"Memory Throughput", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Memory [%]", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"DRAM Throughput", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SOL DRAM", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SOL FB", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"L1/TEX Cache Throughput", "l1tex__throughput.avg.pct_of_peak_sustained_active"},
    {"SOL L1/TEX Cache", "l1tex__throughput.avg.pct_of_peak_sustained_active"},
    {"L2 Cache Throughput", "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SOL L2 Cache", "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Compute (SM) Throughput", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Compute (SM) [%]", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SM [%]", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Executed Ipc Active", "sm__inst_executed.avg.per_cycle_active"},
    {"Executed Ipc Elapsed", "sm__inst_executed.avg.per_cycle_elapsed"},
    {"Issued Ipc Active", "sm__inst_issued.avg.per_cycle_active"},
    {"L1/TEX Hit Rate", "l1tex__t_sector_hit_rate.pct"},
    {"L2 Hit Rate", "lts__t_sector_hit_rate.pct"},
    {"One or More Eligible", "smsp__issue_active.avg.pct_of_peak_sustained_active"},
    {"Active Warps Per Scheduler", "smsp__warps_active.avg.per_cycle_active"},
    {"Eligible Warps Per Scheduler", "smsp__warps_eligible.avg.per_cycle_active"},
    {"Warp Cycles Per Issued Instruction", "smsp__average_warp_latency_per_inst_issued.ratio"},
    {"Avg. Active Threads Per Warp", "smsp__thread_inst_executed_per_inst_executed.ratio"},
    {"Avg. Not Predicated Off Threads Per Warp",
     "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio"},
    {"Executed Instructions", "smsp__inst_executed.sum"},
    {"Issued Instructions", "smsp__inst_issued.sum"},
    {"Branch Instructions", "smsp__inst_executed_op_branch.sum"},
    {"Branch Efficiency", "smsp__sass_average_branch_targets_threads_uniform.pct"},
    {"Block Size", "launch__block_size"},
    {"Grid Size", "launch__grid_size"},
    {"Threads", "launch__thread_count"},
    {"# SMs", "launch__sm_count"},
    {"Stack Size", "launch__stack_size"},
    {"Registers Per Thread", "launch__registers_per_thread"},
    {"Shared Memory Configuration Size", "launch__shared_mem_config_size"},
    {"Driver Shared Memory Per Block", "launch__shared_mem_per_block_driver"},
    {"Dynamic Shared Memory Per Block", "launch__shared_mem_per_block_dynamic"},
    {"Static Shared Memory Per Block", "launch__shared_mem_per_block_static"},
    {"Waves Per SM", "launch__waves_per_multiprocessor"},
    {"Block Limit SM", "launch__occupancy_limit_blocks"},
    {"Block Limit Registers", "launch__occupancy_limit_registers"},
    {"Block Limit Shared Mem", "launch__occupancy_limit_shared_mem"},
    {"Block Limit Warps", "launch__occupancy_limit_warps"},
    {"Theoretical Active Warps per SM", "sm__maximum_warps_avg_per_active_cycle"},
    {"Theoretical Occupancy", "sm__maximum_warps_per_active_cycle_pct"},
    {"Achieved Occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active"},
    {"Achieved Active Warps Per SM", "sm__warps_active.avg.per_cycle_active"},
});

struct RuleCounts {
    std::string_view phrase;
    std::string_view ideal;
    std::string_view total;
};

constexpr auto rule_counts = std::to_array<RuleCounts>({
    {"uncoalesced global accesses resulting in a total of ",
     "memory_l2_theoretical_sectors_global_ideal", "memory_l2_theoretical_sectors_global"},
    {"uncoalesced shared accesses resulting in a total of ", "memory_l1_wavefronts_shared_ideal",
     "memory_l1_wavefronts_shared"},
});

std::optional<double> nanoseconds_in(std::string_view unit) {
    if (is_one_of(unit, {"nsecond", "usecond", "msecond", "second"}))
        unit.remove_suffix(std::string_view("econd").size());
    return nanoseconds_in_unit(unit);
}

double prefix_scale(std::string_view unit) {
    const auto [scale, base] = split_prefix(unit);
    return is_one_of(base, {"byte", "bytes", "b", "hz"}) ? scale : 1;
}

/// Where the bracket opens that the text's last character closes, or its size.
std::size_t opening_of(std::string_view text, char open, char close) {
    int depth = 0;
    for (std::size_t at = text.size(); text.ends_with(close) && at-- > 0;) {
        depth += text[at] == close ? 1 : text[at] == open ? -1 : 0;
        if (depth == 0) return at;
    }
    return text.size();
}

}  // namespace

Readings read_either_way(std::string_view cell) {
    // Instance values follow in brackets, and a spreadsheet may add the percent sign.
    cell = trim(cell.substr(0, cell.find_first_of("({")), " %");
    if (cell.empty() || !(is_digit(cell.front()) || cell.front() == '-')) return {};
    return {parse_grouped(cell, '.'), parse_grouped(cell, ',')};
}

double unit_scale(std::string_view unit) {
    if (const auto time = nanoseconds_in(unit)) return *time;
    const std::size_t slash = unit.find('/');
    const auto per =
        slash == std::string_view::npos ? std::nullopt : nanoseconds_in(unit.substr(slash + 1));
    return prefix_scale(unit.substr(0, slash)) * (per ? 1e9 / *per : 1);
}

bool is_time_unit(std::string_view unit) {
    return nanoseconds_in(unit).has_value();
}

std::string metric_of(std::string_view label, std::string_view unit) {
    const std::size_t open = opening_of(label, '(', ')');
    if (open < label.size() && contains(label.substr(open), "__")) {
        label = label.substr(open + 1, label.size() - open - 2);
    }
    if (contains(label, "_") && !contains(label, " ")) return lower(label);
    if (iequals(label, "Memory Throughput") && contains(unit, "/")) {
        return "dram__bytes.sum.per_second";
    }
    for (const auto& [known, metric] : labelled_metrics) {
        if (iequals(label, known)) return std::string(metric);
    }
    return "";
}

std::vector<std::pair<std::string_view, double>> metrics_in_rule(std::string_view description) {
    for (const RuleCounts& rule : rule_counts) {
        const std::string_view rest = text_after(description, rule.phrase).value_or("");
        const auto excess = leading_number(rest);
        const auto total = leading_number(text_after(rest, "of the total ").value_or(""));
        if (excess && total) return {{rule.ideal, *total - *excess}, {rule.total, *total}};
    }
    return {};
}

std::array<int, 3> read_dimensions(std::string_view cell) {
    const auto parts = words(cell, "(), ;");
    if (parts.size() != 3) return {};
    std::array<int, 3> dimensions{};
    std::ranges::transform(parts, dimensions.begin(),
                           [](std::string_view part) { return parse_count(part).value_or(0); });
    return dimensions;
}

std::string function_name(std::string_view signature) {
    std::string name = name_in_signature(signature);
    name.erase(opening_of(name, '<', '>'));
    const std::size_t scope = name.find_last_of(": ");
    return scope == std::string::npos ? name : name.substr(scope + 1);
}

}  // namespace shmemtune
