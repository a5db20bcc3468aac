#include "measure/launch/launcher.h"

#include <unistd.h>

#include <set>

#include "measure/launch/local.h"
#include "measure/launch/pair.h"
#include "measure/launch/ranks.h"
#include "measure/launch/site_launcher.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr std::chrono::seconds query_limit{20};

/// Unknown for `mpirun` and `mpiexec`, which any MPI may own.
Family family_by_name(std::string_view program) {
    const std::string_view name = base_name(program);
    if (name == "srun") return Family::slurm;
    if (name == "oshrun") return Family::open_shmem;
    if (name.starts_with("nvshmrun") || name.ends_with(".hydra") || name.ends_with(".mpich")) {
        return Family::hydra;
    }
    return name.ends_with(".openmpi") ? Family::open_mpi : Family::unknown;
}

bool is_mpi_launcher(std::string_view program) {
    const std::string_view name = base_name(program);
    return name.starts_with("mpirun") || name.starts_with("mpiexec") ||
           name.starts_with("nvshmrun");
}

bool allocates(std::string_view program) {
    return is_one_of(base_name(program), {"salloc", "sbatch"});
}

Family family_by_version(const CommandResult& version) {
    const auto says = [&](std::string_view text) { return contains(version.output, text); };
    if (says("HYDRA") || says("Intel(R) MPI")) return Family::hydra;
    return says("Open MPI") || says("OpenRTE") ? Family::open_mpi : Family::unknown;
}

std::string_view short_name(std::string_view host) {
    return host.substr(0, host.find('.'));
}

void check_hosts(const std::vector<std::string>& hosts) {
    std::set<std::string> seen;
    for (const std::string& host : hosts) {
        if (host.empty() || host.starts_with('-') || host.find_first_of(":, \t") != host.npos) {
            throw UserError(formatted("--hosts takes plain host names, not '{}'", host));
        }
        if (!seen.insert(host).second) throw UserError(formatted("--hosts names {} twice", host));
    }
}

CommandLine parse_command(const std::string& text) {
    CommandLine command;
    for (ShellWord& word : shell_words(text)) {
        if (word.expands || is_one_of(word.text, {";", "&", "|"})) {
            throw UserError(formatted(
                "--launcher is not read by a shell, so '{}' would stay as it is; put the command "
                "in a script, and name that",
                word.text));
        }
        command.push_back(std::move(word.text));
    }
    return command;
}

class Chooser {
public:
    Chooser(const LauncherRequest& request, const Variables& environment, CommandRunner& runner)
        : request_(request), environment_(environment), runner_(runner) {}

    std::unique_ptr<Launcher> choose() {
        check_hosts(request_.hosts);
        const CommandLine command = parse_command(request_.launcher);
        const std::string word = command.size() == 1 ? command.front() : "";
        if (word == "pair" || request_.node_rank || !request_.master.empty()) return pair();
        if (command.empty()) return automatic();
        if (word == "local") return local();
        if (word == "hydra" && request_.dry_run) return mpi({"mpiexec.hydra"}, true);
        if (word == "hydra") return mpi({"nvshmrun", "mpiexec.hydra", "mpirun", "mpiexec"}, true);
        if (base_name(word) == "srun") return srun(word);
        if (is_mpi_launcher(word)) return mpi({word}, false);
        const auto meant = nearest(word, {"local", "srun", "hydra", "nvshmrun", "mpirun"});
        if (meant && !request_.dry_run &&
            ask({"sh", "-c", R"(command -v "$0")", word}).status != 0) {
            throw UserError(
                formatted("--launcher: there is no '{}'; did you mean {}?", word, *meant));
        }
        return custom(command);
    }

private:
    std::unique_ptr<Launcher> automatic() {
        const bool one_node = request_.nodes_needed == 1;
        const bool no_hosts = request_.hosts.empty();
        if (one_node && no_hosts && !request_.runs_perftests && !is_outside_own_allocation()) {
            return local();
        }
        if (request_.dry_run) {
            return in_allocation() || (no_hosts && !one_node) ? srun("srun")
                                                              : mpi({"mpirun"}, false);
        }
        // A container inside an allocation has its variables, but often not its srun.
        if (in_allocation() && ask({"srun", "--version"}).status != CommandResult::not_found) {
            return srun("srun");
        }
        return mpi({"nvshmrun", "mpiexec.hydra", "mpirun", "mpiexec"}, false);
    }

    std::unique_ptr<Launcher> local() {
        refuse_what_needs_a_launcher("the local launcher");
        return local_launcher(environment_);
    }

    std::unique_ptr<Launcher> pair() {
        if (!request_.node_rank || request_.master.empty()) {
            throw UserError("a pair needs both --node-rank 0|1 and --master HOST[:PORT]");
        }
        if (*request_.node_rank != 0 && *request_.node_rank != 1) {
            throw UserError(formatted("--node-rank is 0 or 1, not {}", *request_.node_rank));
        }
        if (!request_.launcher.empty() && request_.launcher != "pair") {
            throw UserError(
                "a pair uses no launcher; drop --launcher, or --node-rank and --master");
        }
        if (request_.dry_run) {
            throw UserError("--dry-run cannot serve a pair, which needs shmemtune on both nodes");
        }
        refuse_what_needs_a_launcher("a pair");
        return pair_launcher(*request_.node_rank, request_.master, environment_, runner_);
    }

    void refuse_what_needs_a_launcher(std::string_view who) const {
        if (!request_.runs_perftests && request_.hosts.empty()) return;
        throw UserError(
            formatted("{} cannot {}; use --launcher srun, hydra or mpirun", who,
                      request_.runs_perftests ? "start NVIDIA's perftests" : "use --hosts"));
    }

    std::unique_ptr<Launcher> srun(const std::string& program) {
        require_allocation();
        SiteTool tool = tool_of(Family::slurm, {program});
        if (!request_.dry_run) {
            const CommandResult plugins = ask({program, "--mpi=list"});
            if (plugins.status == CommandResult::not_found) throw not_found({program});
            tool.has_pmi2 = contains(plugins.output, "pmi2") || !contains(plugins.output, "pmix");
            tool.nodes = std::min(tool.nodes, allocated_nodes());
        }
        return site_launcher(tool, environment_);
    }

    /// The first of the programs that is Hydra, else the first that is Open MPI.
    std::unique_ptr<Launcher> mpi(const std::vector<std::string>& programs, bool only_hydra) {
        const std::vector<Family> families = families_of(programs);
        for (const Family family : {Family::hydra, Family::open_mpi}) {
            const auto found = std::ranges::find(families, family);
            if (found == families.end() || (only_hydra && family != Family::hydra)) continue;
            return site_launcher(tool_of(family, {programs[found - families.begin()]}),
                                 environment_);
        }
        throw not_found(programs, only_hydra ? " as Hydra" : " as Hydra or Open MPI");
    }

    std::unique_ptr<Launcher> custom(const CommandLine& command) {
        // The launcher may stand behind `env`, `timeout` or the like.
        auto program = std::ranges::find_if(command, [](const std::string& word) {
            return !contains(word, "=") && (allocates(word) || is_mpi_launcher(word) ||
                                            family_by_name(word) != Family::unknown);
        });
        if (program == command.end()) program = command.begin();
        if (allocates(*program)) {
            throw UserError(formatted(
                "{} would allocate nodes, which shmemtune never does; run shmemtune inside it",
                *program));
        }
        if (request_.hosts.empty() && contains(request_.launcher, "{hosts}")) {
            throw UserError("--launcher uses {hosts}; name them with --hosts");
        }
        const Family family =
            is_mpi_launcher(*program) ? families_of({*program}).front() : family_by_name(*program);
        if (family == Family::slurm) require_allocation();
        SiteTool tool = tool_of(family, command);
        tool.is_custom = true;
        // Only the user knows where their command leads.
        if (request_.hosts.empty()) tool.nodes = std::max(tool.nodes, request_.nodes_needed);
        return site_launcher(tool, environment_);
    }

    std::vector<Family> families_of(const std::vector<std::string>& programs) {
        std::vector<Family> families;
        std::vector<CommandLine> queries;
        for (const std::string& program : programs) {
            const Family named = family_by_name(program);
            families.push_back(named == Family::unknown ? Family::open_mpi : named);
            queries.push_back({program, "--version"});
        }
        if (!request_.dry_run) {
            std::ranges::transform(runner_.run_all(queries, query_limit), families.begin(),
                                   family_by_version);
        }
        return families;
    }

    [[nodiscard]] SiteTool tool_of(Family family, const CommandLine& command) const {
        SiteTool tool{.family = family, .command = command, .hosts = request_.hosts};
        tool.nodes = tool.hosts.empty() ? allocated_nodes() : static_cast<int>(tool.hosts.size());
        if (request_.dry_run && tool.hosts.empty()) tool.nodes = request_.nodes_needed;
        return tool;
    }

    static UserError not_found(const std::vector<std::string>& programs, std::string_view as = "") {
        return UserError(formatted(
            "no launcher: {} was not found{}; put one on PATH (Debian's mpich or openmpi-bin), or "
            "give your own command with --launcher 'COMMAND -n {{pes}}'",
            list_of(programs, "or"), as));
    }

    [[nodiscard]] bool in_allocation() const {
        return !value_of(environment_, "SLURM_JOB_ID").empty();
    }

    void require_allocation() const {
        if (in_allocation() || request_.dry_run) return;
        throw UserError(
            "outside a Slurm allocation srun would allocate nodes, which shmemtune never does; "
            "run it under salloc or sbatch");
    }

    [[nodiscard]] int allocated_nodes() const {
        if (!in_allocation()) return 1;
        return parse_count(value_of(environment_, "SLURM_JOB_NUM_NODES")).value_or(1);
    }

    /// As on a login node after salloc.
    bool is_outside_own_allocation() {
        if (request_.dry_run || !in_allocation() || environment_.contains("SLURMD_NODENAME")) {
            return false;
        }
        const CommandResult nodes =
            ask({"scontrol", "show", "hostnames", value_of(environment_, "SLURM_JOB_NODELIST")});
        if (nodes.status == CommandResult::not_found) return false;
        std::array<char, 256> own{};
        gethostname(own.data(), own.size() - 1);
        return std::ranges::none_of(words(nodes.output, "\n"), [&](std::string_view node) {
            return short_name(node) == short_name(own.data());
        });
    }

    CommandResult ask(const CommandLine& command) {
        return runner_.run_all({command}, query_limit).front();
    }

    const LauncherRequest& request_;
    const Variables& environment_;
    CommandRunner& runner_;
};

}  // namespace

std::unique_ptr<Launcher> choose_launcher(const LauncherRequest& request,
                                          const Variables& environment, CommandRunner& runner) {
    auto launcher = Chooser(request, environment, runner).choose();
    require_nodes(*launcher, request.nodes_needed);
    return launcher;
}

}  // namespace shmemtune
