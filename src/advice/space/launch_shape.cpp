#include "advice/space/launch_shape.h"

#include <set>
#include <span>

#include "support/file_tree.h"
#include "support/text.h"

namespace shmemtune::tune {
namespace {

using LaunchWords = std::span<const std::string>;

constexpr int most_launched = 1 << 24;
constexpr auto mpi_launchers = "mpirun mpiexec orterun prterun oshrun nvshmrun";
constexpr auto host_list_flags = "-H -host --host -hosts --hosts";
constexpr auto host_file_flags =
    "-f -hostfile --hostfile -machinefile --machinefile -rankfile --rankfile -rf --app";
constexpr auto host_giving_variables =
    "SLURM_JOB_ID PBS_NODEFILE LSB_JOBID PE_HOSTFILE HYDRA_HOST_FILE I_MPI_HYDRA_HOST_FILE "
    "OMPI_MCA_orte_default_hostfile PRTE_MCA_prte_default_hostfile";

/// The words from the first with one of these names on, up to any launcher inside it.
LaunchWords from_tool(LaunchWords command, std::string_view names) {
    const auto is_named = [](std::string_view list) {
        return [list](std::string_view word) {
            const std::string_view name = base_name(word);
            return includes(words(list), word) ||
                   includes(words(list), name.substr(0, name.find('.')));
        };
    };
    const auto first = std::ranges::find_if(command, is_named(names));
    if (first == command.end()) return {};
    return {first, std::find_if(first + 1, command.end(), is_named("torchrun python python3"))};
}

/// Of `-n 2`, `--ntasks=2` or `-n2`.
std::optional<std::string> option_of(LaunchWords options, std::string_view spellings) {
    for (std::size_t i = 0; i < options.size(); ++i) {
        for (const std::string_view flag : words(spellings)) {
            if (!options[i].starts_with(flag)) continue;
            const std::string rest = options[i].substr(flag.size());
            if (rest.empty()) return i + 1 < options.size() ? options[i + 1] : "";
            if (rest.front() == '=') return rest.substr(1);
            if (flag.size() == 2 && is_digit(rest.front())) return rest;
        }
    }
    return std::nullopt;
}

std::optional<int> positive_count(const std::optional<std::string>& text) {
    const auto count = parse_count(text.value_or(""));
    return count > 0 && count <= most_launched ? count : std::nullopt;
}

std::optional<int> hosts_in(std::string_view list) {
    std::set<std::string_view> hosts;
    for (const std::string_view host : words(list, ","))
        hosts.insert(host.substr(0, host.find(':')));
    if (hosts.empty() || contains(list, "$") || contains(list, "{")) return std::nullopt;
    return static_cast<int>(hosts.size());
}

bool has_hosts_from_site(const Variables& environment) {
    return std::ranges::any_of(words(host_giving_variables),
                               [&](auto name) { return environment.contains(name); });
}

LaunchShape shape_of_srun(LaunchWords options, const Variables& environment) {
    const auto stated = [&](std::string_view flags, const char* variable) {
        return positive_count(option_of(options, flags).value_or(value_of(environment, variable)));
    };
    LaunchShape shape{stated("-N --nodes", "SLURM_JOB_NUM_NODES"),
                      positive_count(option_of(options, "-n --ntasks")),
                      stated("--ntasks-per-node", "SLURM_NTASKS_PER_NODE"), true};
    if (!shape.pes && !option_of(options, "-n --ntasks -N --nodes --ntasks-per-node"))
        shape.pes = positive_count(value_of(environment, "SLURM_NTASKS"));
    return shape;
}

/// Open MPI's `--map-by ppr:8:node:PE=4` and `--pernode`, and the counts of every mpirun.
std::optional<int> ranks_on_each_node(LaunchWords options) {
    if (option_of(options, "-pernode --pernode")) return 1;
    const std::string policy = lower(option_of(options, "-map-by --map-by").value_or(""));
    const auto parts = split(policy, ':');
    if (parts.size() > 2 && parts[0] == "ppr" && parts[2] == "node")
        return positive_count(std::string(parts[1]));
    return positive_count(option_of(options, "-N -ppn --ppn -npernode --npernode -perhost"));
}

/// Nobody says how ranks are spread over nodes for a job that has one.
bool spreads_ranks(LaunchWords options) {
    const std::string policy = lower(option_of(options, "-map-by --map-by").value_or(""));
    return policy.starts_with("ppr:") || policy.starts_with("node") ||
           option_of(options,
                     "-N -ppn --ppn -npernode --npernode -perhost -pernode --pernode "
                     "-npersocket --npersocket -bynode --bynode");
}

LaunchShape shape_of_mpirun(LaunchWords options, const Variables& environment) {
    LaunchShape shape{.pes = positive_count(option_of(options, "-n -np --np -c")),
                      .local_pes = ranks_on_each_node(options)};
    const auto hosts = option_of(options, host_list_flags);
    const bool has_file = option_of(options, host_file_flags).has_value();
    shape.may_run_elsewhere = hosts || has_file || has_hosts_from_site(environment);
    shape.is_one_node_assumed = !shape.may_run_elsewhere && !spreads_ranks(options);
    if (shape.is_one_node_assumed) shape.nodes = 1;
    // It fills one host after another, so only a single one says where the ranks are.
    const auto offered = hosts      ? hosts_in(*hosts)
                         : has_file ? std::nullopt
                                    : positive_count(value_of(environment, "SLURM_JOB_NUM_NODES"));
    if (offered == 1 || (offered && shape.local_pes && !shape.pes)) shape.nodes = offered;
    return shape;
}

LaunchShape shape_of_torchrun(LaunchWords options) {
    return {.nodes = positive_count(option_of(options, "--nnodes").value_or("1")),
            .local_pes = positive_count(option_of(options, "--nproc-per-node --nproc_per_node"))};
}

LaunchShape with_counts_derived(LaunchShape shape) {
    auto& [nodes, pes, local_pes, elsewhere, assumed] = shape;
    if (pes && local_pes) {
        local_pes = std::min(*local_pes, *pes);
        nodes = (*pes + *local_pes - 1) / *local_pes;
    } else if (pes && nodes) {
        nodes = std::min(*nodes, *pes);
        if (*pes % *nodes == 0) local_pes = *pes / *nodes;
    } else if (nodes && local_pes && *nodes <= most_launched / *local_pes) {
        pes = *nodes * *local_pes;
    }
    return shape;
}

}  // namespace

LaunchShape shape_of_launch(const std::vector<std::string>& launcher,
                            const Variables& environment) {
    const LaunchWords srun = from_tool(launcher, "srun");
    const LaunchWords mpirun = from_tool(launcher, mpi_launchers);
    const LaunchWords torchrun = from_tool(launcher, "torchrun torch.distributed.run");
    LaunchShape shape;
    if (!torchrun.empty()) {
        shape = shape_of_torchrun(torchrun);
        shape.may_run_elsewhere = !srun.empty() || !mpirun.empty();
    } else if (!mpirun.empty()) {
        shape = shape_of_mpirun(mpirun, environment);
    } else if (!srun.empty()) {
        shape = shape_of_srun(srun, environment);
    }
    // The inner launcher would find its hosts in an allocation that is yet to be made.
    if (!from_tool(launcher, "salloc").empty() || (!srun.empty() && !mpirun.empty()))
        return {.pes = shape.pes, .may_run_elsewhere = true};
    return with_counts_derived(shape);
}

}  // namespace shmemtune::tune
