#include "measure/launch/local.h"

#include "measure/launch/ranks.h"
#include "support/format.h"
#include "support/shell.h"

namespace shmemtune {
namespace {

constexpr const char* loopback = "127.0.0.1";

/// POSIX shell cannot wait for the first of several children, so each reports through a pipe.
constexpr const char* script_pattern = R"(rank() {{
    {} </dev/null >&3 3>&- &
    echo "$! started"
    wait $! 2>/dev/null
    echo "$! $?"
}}
{{ {{ {} }} | {{
    first=0 running=
    trap 'kill -s KILL $running 2>/dev/null; exit 130' INT TERM HUP
    while read -r pid status; do
        if [ "$status" = started ]; then
            running="$running $pid"
        else
            running=$(for one in $running; do [ "$one" = "$pid" ] || echo "$one"; done)
            [ "$first" != 0 ] || first=$status
        fi
        [ "$first" = 0 ] || kill -s KILL $running 2>/dev/null
    done
    exit "$first"
}}; }} 3>&1)";

bool needs_meeting(const Launch& launch) {
    return launch.kind == ProgramKind::own_benchmark;
}

/// What follows the variables that tell the ranks apart.
CommandLine common_operands(const Launch& launch, const Variables& environment) {
    Variables bootstrap;
    if (needs_meeting(launch) && launch.placement.nodes == 1) {
        bootstrap["NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME"] = "lo";
    }
    Variables variables = rank_variables(launch, environment, bootstrap);
    variables["SHMEMTUNE_RANKS"] = std::to_string(launch.placement.pes());
    variables["LOCAL_WORLD_SIZE"] = std::to_string(launch.placement.pes_per_node);
    return env_operands(variables, launch.program);
}

class LocalLauncher : public Launcher {
public:
    explicit LocalLauncher(Variables environment) : environment_(std::move(environment)) {}

    [[nodiscard]] std::string name() const override { return "local"; }
    [[nodiscard]] int nodes_available() const override { return 1; }

    [[nodiscard]] std::string script(const Launch& launch) const override {
        require_nodes(*this, launch.placement.nodes);
        // Below the ports that Linux hands out by itself.
        return node_script(launch, 0, loopback, "$((20000 + $$ % 9000))", environment_);
    }

    LaunchResult run(const Launch& launch, std::chrono::milliseconds limit,
                     const std::function<void()>& tick) override {
        require_nodes(*this, launch.placement.nodes);
        const Endpoint meeting{loopback, needs_meeting(launch) ? free_port(loopback) : 0};
        return result_of(supervise(node_tasks(launch, 0, meeting, environment_), limit, tick));
    }

private:
    Variables environment_;
};

}  // namespace

std::string meeting_address(const Launch& launch, const std::string& master) {
    return launch.placement.nodes == 1 ? loopback : master;
}

std::vector<Task> node_tasks(const Launch& launch, int node, const Endpoint& meeting,
                             const Variables& environment) {
    const int count = launch.placement.pes_per_node;
    const CommandLine common = common_operands(launch, environment);
    std::vector<Task> tasks;
    for (int local = 0; local < count; ++local) {
        CommandLine own{formatted("SHMEMTUNE_RANK={}", node * count + local),
                        formatted("LOCAL_RANK={}", local)};
        if (needs_meeting(launch)) own.push_back("SHMEMTUNE_MASTER=" + meeting.text());
        tasks.push_back(
            {concatenated({{"env", "-u", "SHMEMTUNE_MASTER"}, own, common}), environment});
    }
    return tasks;
}

std::string node_script(const Launch& launch, int node, const std::string& address,
                        const std::string& port, const Variables& environment) {
    const std::string master = needs_meeting(launch)
                                   ? formatted("SHMEMTUNE_MASTER={}:{}", address, port)
                                   : "-u SHMEMTUNE_MASTER";
    const std::string command =
        formatted(R"(env {} SHMEMTUNE_RANK="$1" LOCAL_RANK="$2" {})", master,
                  shell_command(common_operands(launch, environment)));
    const int count = launch.placement.pes_per_node;
    std::string starts;
    for (int local = 0; local < count; ++local) {
        starts += formatted("rank {} {} & ", node * count + local, local);
    }
    return formatted(script_pattern, command, starts + "wait;");
}

std::unique_ptr<Launcher> local_launcher(const Variables& environment) {
    return std::make_unique<LocalLauncher>(environment);
}

}  // namespace shmemtune
