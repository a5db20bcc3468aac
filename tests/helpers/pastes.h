#pragma once

#include <string>
#include <vector>

/// Tool output for made-up nodes, whose NICs are mlx5_0, mlx5_1 and so on.
namespace shmemtune::test {

/// `nvidia-smi topo -m`. A row is one GPU's distance to each NIC, as digits: 0 is PIX, 4 is SYS.
std::string matrix(const std::vector<std::string>& rows, const std::string& between_gpus = "NV18");

/// `ibv_devinfo`. A letter for each NIC: i for InfiniBand, e for Ethernet, d for a port that is
/// down.
std::string devinfo(const std::string& kinds);

/// Both, with every port active on InfiniBand.
std::string infiniband_node(const std::vector<std::string>& rows);

}  // namespace shmemtune::test
