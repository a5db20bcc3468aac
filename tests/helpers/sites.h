#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/environment.h"

/// Real launchers, each with two nodes that are both this machine. A site is set up at its first
/// use, and taken down when the test process ends, in whatever way.
namespace shmemtune::test {

struct Site {
    std::string launcher;            ///< For --launcher.
    Variables environment;           ///< All that is needed, PATH included.
    std::vector<std::string> hosts;  ///< For --hosts. Empty where an allocation gives the nodes.
    std::string missing;             ///< If not empty, why a test must skip.
};

/// The nodes of these two are reached by a stand-in for ssh which, like the real one, passes on no
/// variables.
const Site& open_mpi_site();
const Site& hydra_site();

/// An allocation of two nodes with 4 tasks on each, as seen from a login node.
const Site& slurm_site();

/// Shell words for a rank under any launcher. The nodes share a host name, so use `node_word`.
inline const std::string rank_word =
    "${SHMEMTUNE_RANK:-${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-$SLURM_PROCID}}}";
inline const std::string local_rank_word =
    "${LOCAL_RANK:-${OMPI_COMM_WORLD_LOCAL_RANK:-${MPI_LOCALRANKID:-$SLURM_LOCALID}}}";
inline const std::string node_word = "${SITE_NODE:-${SLURMD_NODENAME:-here}}";

/// Waits for the condition, for up to a minute.
bool eventually(const std::function<bool()>& condition);

/// `pid` is as `echo $$` prints it. A zombie does not run.
bool is_running(const std::string& pid);

}  // namespace shmemtune::test
