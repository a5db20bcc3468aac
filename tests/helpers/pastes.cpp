#include "helpers/pastes.h"

#include "model/pci.h"
#include "support/format.h"

namespace shmemtune::test {

std::string matrix(const std::vector<std::string>& rows, const std::string& between_gpus) {
    const std::size_t nics = rows.front().size();
    const auto cell = [&](std::size_t gpu, std::size_t nic) {
        return formatted("\t{}", name_of(static_cast<Distance>(rows[gpu][nic] - '0')));
    };
    std::string text;
    for (std::size_t gpu = 0; gpu < rows.size(); ++gpu) text += formatted("\tGPU{}", gpu);
    for (std::size_t nic = 0; nic < nics; ++nic) text += formatted("\tNIC{}", nic);
    text += "\tCPU Affinity\tNUMA Affinity\n";
    for (std::size_t gpu = 0; gpu < rows.size(); ++gpu) {
        text += formatted("GPU{}", gpu);
        for (std::size_t other = 0; other < rows.size(); ++other)
            text += other == gpu ? "\t X " : "\t" + between_gpus;
        for (std::size_t nic = 0; nic < nics; ++nic) text += cell(gpu, nic);
        text += "\t0-47\t0\n";
    }
    for (std::size_t nic = 0; nic < nics; ++nic) {
        text += formatted("NIC{}", nic);
        for (std::size_t gpu = 0; gpu < rows.size(); ++gpu) text += cell(gpu, nic);
        for (std::size_t other = 0; other < nics; ++other) text += other == nic ? "\t X " : "\tSYS";
        text += "\n";
    }
    if (nics > 0) text += "\nNIC Legend:\n\n";
    for (std::size_t nic = 0; nic < nics; ++nic) text += formatted("  NIC{0}: mlx5_{0}\n", nic);
    return text + "\n";
}

std::string devinfo(const std::string& kinds) {
    std::string text;
    for (std::size_t nic = 0; nic < kinds.size(); ++nic) {
        text += formatted(
            "hca_id:\tmlx5_{}\n\ttransport:\t\t\tInfiniBand (0)\n\tvendor_id:\t\t\t0x02c9\n"
            "\tvendor_part_id:\t\t\t4129\n\tphys_port_cnt:\t\t\t1\n\t\tport:\t1\n"
            "\t\t\tstate:\t\t\t{}\n\t\t\tlink_layer:\t\t{}\n\n",
            nic, kinds[nic] == 'd' ? "PORT_DOWN (1)" : "PORT_ACTIVE (4)",
            kinds[nic] == 'e' ? "Ethernet" : "InfiniBand");
    }
    return text;
}

std::string infiniband_node(const std::vector<std::string>& rows) {
    return matrix(rows) + devinfo(std::string(rows.front().size(), 'i'));
}

}  // namespace shmemtune::test
