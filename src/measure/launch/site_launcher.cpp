#include "measure/launch/site_launcher.h"

#include "measure/launch/ranks.h"
#include "support/format.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr const char* allocation_guard =
    "[ -n \"${SLURM_JOB_ID:-}\" ] || { echo 'run this inside a Slurm allocation: srun would make "
    "one' >&2; exit 2; }\n";

/// Hydra lets the other ranks wait for ever for one that fails before it has spoken PMI, so a
/// shell speaks for it, once its output has got through. Only bash reaches descriptors past 9.
constexpr const char* abort_on_failure =
    R"("$@" || { s=$?; sleep 1; bash -c "echo cmd=abort exitcode=$s >&$PMI_FD" 2>&-; exit $s; })";

std::string replaced(std::string text, std::string_view from, const std::string& to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::optional<std::string> mpi_flag(const CommandLine& command) {
    for (std::size_t i = 0; i < command.size(); ++i) {
        if (command[i] == "--mpi" && i + 1 < command.size()) return command[i + 1];
        if (command[i].starts_with("--mpi=")) return std::string(*text_after(command[i], "="));
    }
    return std::nullopt;
}

class SiteLauncher : public Launcher {
public:
    SiteLauncher(SiteTool tool, Variables environment)
        : tool_(std::move(tool)), environment_(std::move(environment)) {}

    [[nodiscard]] std::string name() const override {
        if (tool_.is_custom) return "custom";
        if (tool_.family == Family::slurm) return "srun";
        return tool_.family == Family::hydra ? "hydra" : "mpirun";
    }

    [[nodiscard]] int nodes_available() const override { return tool_.nodes; }

    [[nodiscard]] std::string script(const Launch& launch) const override {
        return (tool_.family == Family::slurm ? allocation_guard : "") +
               shell_command(command(launch)) + " </dev/null";
    }

    LaunchResult run(const Launch& launch, std::chrono::milliseconds limit,
                     const std::function<void()>& tick) override {
        require_nodes(*this, launch.placement.nodes);
        return result_of(supervise({{command(launch), environment_}}, limit, tick));
    }

private:
    /// The ranks get their variables from `env`, which reads any value alike under any launcher.
    [[nodiscard]] CommandLine command(const Launch& launch) const {
        CommandLine start = env_without_stale_ranks();
        // The MPI launchers call srun inside an allocation, where our own step may hold the CPUs.
        if (name() != "srun" && environment_.contains("SLURM_JOB_ID")) {
            start.emplace_back("SLURM_OVERLAP=1");
        }
        CommandLine rank{"env"};
        if (tool_.family == Family::hydra) rank = {"sh", "-c", abort_on_failure, "sh", "env"};
        const Variables variables = rank_variables(launch, environment_, bootstrap(launch));
        return concatenated({start, tool_.is_custom ? filled_in(launch) : with_flags(launch), rank,
                             env_operands(variables, launch.program)});
    }

    [[nodiscard]] std::string host_list(const Launch& launch, const std::string& suffix) const {
        std::vector<std::string> used;
        for (const std::string& host : tool_.hosts) {
            if (std::ssize(used) < launch.placement.nodes) used.push_back(host + suffix);
        }
        return join(used, ",");
    }

    [[nodiscard]] CommandLine filled_in(const Launch& launch) const {
        CommandLine filled = tool_.command;
        for (std::string& word : filled) {
            word = replaced(word, "{pes}", std::to_string(launch.placement.pes()));
            word = replaced(word, "{nodes}", std::to_string(launch.placement.nodes));
            word = replaced(word, "{ppn}", std::to_string(launch.placement.pes_per_node));
            word = replaced(word, "{hosts}", host_list(launch, ""));
        }
        return filled;
    }

    /// No rank is bound to one core, which it would have to share with NVSHMEM's proxy thread.
    [[nodiscard]] CommandLine with_flags(const Launch& launch) const {
        const std::string pes = std::to_string(launch.placement.pes());
        const std::string ppn = std::to_string(launch.placement.pes_per_node);
        CommandLine flags;
        CommandLine hosts;
        if (tool_.family == Family::slurm) {
            flags = {"--overlap",
                     "--kill-on-bad-exit=1",
                     "--mpi=" + slurm_plugin(launch),
                     formatted("--nodes={}", launch.placement.nodes),
                     "--ntasks=" + pes,
                     "--ntasks-per-node=" + ppn,
                     "--distribution=block",
                     "--cpu-bind=none",
                     "--export=ALL"};
            hosts = {"--nodelist=" + host_list(launch, "")};
        } else if (tool_.family == Family::hydra) {
            flags = {"-n", pes, "-ppn", ppn};
            hosts = {"-hosts", host_list(launch, "")};
        } else {
            flags = {"--allow-run-as-root",
                     "-n",
                     pes,
                     "--map-by",
                     "ppr:" + ppn + ":node:OVERSUBSCRIBE",
                     "--rank-by",
                     "slot",
                     "--bind-to",
                     "none"};
            hosts = {"--host", host_list(launch, ":" + ppn)};
        }
        return concatenated({tool_.command, flags, tool_.hosts.empty() ? CommandLine() : hosts});
    }

    /// The value of srun's `--mpi`. Empty where the site's default holds.
    [[nodiscard]] std::string slurm_plugin(const Launch& launch) const {
        std::string preferred = value_of(environment_, "SLURM_MPI_TYPE");
        if (tool_.is_custom) return mpi_flag(tool_.command).value_or(preferred);
        const Variables settings = rank_variables(launch, environment_);
        const std::string pmi = value_of(settings, "NVSHMEM_BOOTSTRAP_PMI");
        if (iequals(pmi, "PMI-2")) return "pmi2";
        if (preferred.starts_with("pmix")) return preferred;
        const bool wants_pmix = iequals(pmi, "PMIX") ||
                                iequals(value_of(settings, "NVSHMEM_BOOTSTRAP"), "MPI") ||
                                value_of(settings, "NVSHMEMTEST_USE_MPI_LAUNCHER") == "1";
        return wants_pmix || !tool_.has_pmi2 ? "pmix" : "pmi2";
    }

    [[nodiscard]] Variables bootstrap(const Launch& launch) const {
        if (launch.kind == ProgramKind::no_nvshmem) return {};
        Variables pmix{{"NVSHMEM_BOOTSTRAP_PMI", "PMIX"}};
        if (tool_.family == Family::slurm) {
            const std::string plugin = slurm_plugin(launch);
            if (plugin.starts_with("pmix")) return pmix;
            if (is_one_of(plugin, {"pmi2", "cray_shasta"}))
                return {{"NVSHMEM_BOOTSTRAP_PMI", "PMI-2"}};
        } else if (tool_.family == Family::open_mpi || tool_.family == Family::open_shmem) {
            if (launch.kind == ProgramKind::own_benchmark) {
                // The 3.4.5 wheel's PMIx plugin needs a symbol that newer PMIx libraries lack.
                const bool chose_pmi =
                    rank_variables(launch, environment_).contains("NVSHMEM_BOOTSTRAP_PMI");
                return chose_pmi ? Variables() : Variables{{"NVSHMEM_BOOTSTRAP", "MPI"}};
            }
            return {{tool_.family == Family::open_mpi ? "NVSHMEMTEST_USE_MPI_LAUNCHER"
                                                      : "NVSHMEMTEST_USE_SHMEM_LAUNCHER",
                     "1"}};
        }
        return {};
    }

    SiteTool tool_;
    Variables environment_;
};

}  // namespace

std::unique_ptr<Launcher> site_launcher(SiteTool tool, const Variables& environment) {
    return std::make_unique<SiteLauncher>(std::move(tool), environment);
}

}  // namespace shmemtune
