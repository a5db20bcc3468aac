#pragma once

#include <string>
#include <vector>

#include "advice/nics/nic_advice.h"

/// Three ways to give each rank its own NIC settings.
namespace shmemtune {

std::string exec_line(const Mapping& mapping);

/// A script that a launcher starts in place of the program.
std::vector<std::string> shell_wrapper(const Delivery& delivery);

/// A function for workers that no launcher starts. Empty if PEs on one GPU get different ports.
std::vector<std::string> python_wrapper(const Delivery& delivery,
                                        const std::vector<const Gpu*>& gpus);

}  // namespace shmemtune
