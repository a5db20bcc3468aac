#include "helpers/sites.h"

#include <unistd.h>

#include <thread>

#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/supervisor_guardian.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

const std::vector<std::string> loopback_hosts{"127.0.0.2", "127.0.0.3"};

constexpr const char* ssh_stand_in = R"(#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
node=$1
shift
home=$(dirname "$0")/$node
mkdir -p "$home" && cd "$home" || exit
exec env -i PATH="$PATH" HOME="$home" TMPDIR="$home" SITE_NODE="$node" sh -c "$*"
)";

constexpr const char* slurm_configuration = R"(ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={controller_port}
{binding}
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node0 NodeHostname={host} NodeAddr={address} Port={port0} CPUs=4
NodeName=node1 NodeHostname={host} NodeAddr={address} Port={port1} CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
)";

constexpr const char* slurm_start = R"sh(cd "$1" && exec >log 2>&1
mkdir state node0 node1
(umask 077 && head -c 128 /dev/urandom >munge.key)
munged --foreground --force --socket="$1/munge.socket" --key-file="$1/munge.key" \
    --pid-file="$1/munge.pid" --seed-file="$1/munge.seed" &
until [ -S munge.socket ]; do sleep 0.05; done
slurmctld -D &
until scontrol ping; do sleep 0.05; done
slurmd -D -N node0 &
slurmd -D -N node1 &
until [ "$(sinfo -h -t idle -o %D)" = 2 ]; do sleep 0.1; done
salloc --nodes=2 --ntasks-per-node=4 sh -c 'env -0 >new && mv new allocation && exec sleep 86400'
)sh";

std::string search_path() {
    return value_of(process_environment(), "PATH") + ":/usr/sbin";
}

std::string path_of(const std::string& program) {
    const CommandResult found = run_shell("command -v " + program, {{"PATH", search_path()}});
    return found.status == 0 ? std::string(trim(found.output)) : "";
}

std::string first_missing(std::initializer_list<std::string> programs) {
    for (const std::string& program : programs) {
        if (path_of(program).empty()) return program + " is not installed";
    }
    return "";
}

Site mpi_site(const TempFolder& folder, const std::string& launcher, const std::string& program,
              Variables environment) {
    const std::string path = path_of(program);
    if (path.empty()) return {.missing = program + " is not installed"};
    folder.write_script("ssh", ssh_stand_in);
    // With both installed, Debian's `mpirun` may be either.
    folder.link("bin/mpirun", path);
    environment["PATH"] = folder.path() + "/bin:" + search_path();
    environment["HOME"] = environment["TMPDIR"] = folder.path();
    return {launcher, environment, loopback_hosts};
}

std::string configure_slurm(const TempFolder& folder) {
    const std::string host(trim(run_shell("uname -n | cut -d. -f1").output));
    // Slurm listens either everywhere or on the address of the host's name.
    const std::string own(first_word(run_shell("getent ahostsv4 \"$(uname -n)\"").output));
    const bool on_loopback = own.starts_with("127.");
    const std::string address = on_loopback ? own : "127.0.0.1";
    // Held together, so that they differ.
    const std::array ports{Listener({address}), Listener({address}), Listener({address})};
    return folder.write(
        "slurm.conf",
        formatted(
            slurm_configuration, fmt::arg("host", host), fmt::arg("address", address),
            fmt::arg("binding",
                     on_loopback ? "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny" : ""),
            fmt::arg("folder", folder.path()), fmt::arg("controller_port", ports[0].port()),
            fmt::arg("port0", ports[1].port()), fmt::arg("port1", ports[2].port())));
}

class Cluster {
public:
    Cluster() {
        site.missing = first_missing({"munged", "slurmctld", "slurmd", "salloc", "srun"});
        if (site.missing.empty() && geteuid() != 0) site.missing = "only root can start Slurm";
        if (!site.missing.empty()) return;
        const Variables environment{{"PATH", search_path()},
                                    {"SLURM_CONF", configure_slurm(folder_)}};
        daemons_.emplace(
            std::vector<Task>{{{"sh", "-c", slurm_start, "sh", folder_.path()}, environment}});
        if (!eventually([&] { return !folder_.read("allocation").empty(); })) {
            throw std::runtime_error("Slurm did not start:\n" + folder_.read("log"));
        }
        site = {"srun", parse_environment_block(folder_.read("allocation"))};
        site.environment.erase("PWD");
        site.environment.erase("OLDPWD");
    }

    Site site;

private:
    TempFolder folder_;
    std::optional<Guardian> daemons_;
};

}  // namespace

const Site& open_mpi_site() {
    static const TempFolder folder;
    static const Site site = mpi_site(folder, "mpirun", "mpirun.openmpi",
                                      {{"OMPI_MCA_plm_rsh_agent", folder.path() + "/ssh"},
                                       {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                       {"OMPI_MCA_if_base_do_not_resolve", "1"}});
    return site;
}

const Site& hydra_site() {
    static const TempFolder folder;
    static const Site site = mpi_site(folder, "hydra", "mpiexec.hydra",
                                      {{"HYDRA_LAUNCHER", "ssh"},
                                       {"HYDRA_LAUNCHER_EXEC", folder.path() + "/ssh"},
                                       {"HYDRA_IFACE", "lo"}});
    return site;
}

const Site& slurm_site() {
    static const Cluster cluster;
    return cluster.site;
}

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return true;
}

bool is_running(const std::string& pid) {
    const auto stat = FileTree().read("/proc/" + std::string(trim(pid)) + "/stat");
    return !trim(pid).empty() && stat && !contains(*stat, ") Z ");
}

}  // namespace shmemtune::test
