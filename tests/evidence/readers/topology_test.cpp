#include "evidence/reading.h"
#include "helpers/pastes.h"

namespace shmemtune::test {
namespace {

TEST(Matrix, NamesNicsByTheLegendOfANewDriver) {
    const Node node = node_from(
        "\t\033[4mGPU0\tGPU1\tNIC0\tNIC1\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\033[0m\n"
        "GPU0\t X \tNV18\tPIX\tSYS\t0-47\t0\t\tN/A\n"
        "GPU1\tNV18\t X \tNODE\tPXB\t48-95\t1\t\tN/A\n"
        "NIC0\tPIX\tNODE\t X \tSYS\nNIC1\tSYS\tPXB\tSYS\t X \n\n"
        "Legend:\n\n  X    = Self\n  SYS  = Connection traversing PCIe\n\n"
        "NIC Legend:\n\n  NIC0: mlx5_3\n  NIC1: mlx5_bond_0\n");
    EXPECT_THAT(port_rows(node), ElementsAre("mlx5_3", "mlx5_bond_0"));
    EXPECT_THAT(distance_rows(node), ElementsAre("PIX SYS", "NODE PXB"));
    EXPECT_TRUE(node.gpus[0].peers.at(1).nvlink.is(true));
    EXPECT_EQ(node.gpus[1].distance_to("mlx5_3").evidence()->place(), "paste:3");
}

TEST(Matrix, ReadsTheDeviceNamesAndSocOfAnOldDriver) {
    const Node node = node_from(
        "\tGPU0\tGPU1\tmlx5_1\tmlx5_10\tCPU Affinity\n"
        "GPU0\t X \tPHB\tPIX\tSOC\t0-19\nGPU1\tPHB\t X \tPHB\tSOC\t0-19\n"
        "mlx5_1\tPIX\tPHB\t X \tSOC\nmlx5_10\tSOC\tSOC\tSOC\t X \n");
    EXPECT_THAT(port_rows(node), ElementsAre("mlx5_1", "mlx5_10"));
    EXPECT_THAT(distance_rows(node), ElementsAre("PIX SYS", "PHB SYS"));
    EXPECT_TRUE(node.gpus[0].peers.at(1).nvlink.is(false));
}

TEST(Matrix, SurvivesTheWaysThatItIsPasted) {
    for (const std::string paste : {
             "| | GPU0 | NIC0 | NIC1 | CPU Affinity |\n|---|---|---|---|---|\n"
             "| **GPU0** | X | PXB | SYS | 0-7 |\n",
             "GPU0NIC0NIC1CPU Affinity\nGPU0 XPXBSYS0-7\n",
             "GPU0 NIC0\nNIC1 CPU Affinity\nGPU0 X PXB\nSYS 0-7\n",
             "`GPU0 NIC0 NIC1\nGPU0 X PXB SYS`\n",
             "PyTorch version: 2.5\nGPU 0: NVIDIA H100\nGPU Topology:\n"
             "^[[4mGPU0 NIC0 NIC1 CPU Affinity^[[0m\nGPU0 X PXB SYS 0-7\n\nulimit soft: 1024\n",
         }) {
        EXPECT_THAT(distance_rows(node_from(paste)), ElementsAre("PXB SYS")) << paste;
    }
}

TEST(Matrix, WithoutALegendNoNicHasAName) {
    const Node node = node_from("GPU0 NIC0\nGPU0 X PIX\nNIC0 PIX X\n");
    EXPECT_THAT(port_rows(node), ElementsAre("NIC0"));
    EXPECT_FALSE(node.nics[0].named);
}

TEST(Matrix, DamageIsNamedAndNeverGuessedAt) {
    EXPECT_THAT(refusal_of("GPU0 NIC0 NIC1 CPU Affinity\nGPU0 X PIX 0-7\n"),
                HasSubstr("paste:2: the matrix row of GPU0 has 2 readable cells"));
    EXPECT_THAT(refusal_of("GPU0 GPU1\nGPU0 NV4 X\n"), HasSubstr("no X in its own column"));
    EXPECT_THAT(refusal_of("GPU0 X NV4\nGPU1 NV4 X\n"), HasSubstr("with its first line"));
    EXPECT_THAT(refusal_of("GPU0 NIC0 CPU Affinity GPU0 X PIX 0-7\n"), HasSubstr("line breaks"));
    EXPECT_THAT(finding_ids(node_from("GPU0 GPU1\nGPU0 X NV4\n")),
                ElementsAre("matrix-rows-missing"));
}

TEST(PeerMatrix, MeansWhatItsCommandAsked) {
    const auto link = [](const std::string& command, const std::string& cell) {
        const std::string rows = formatted(" \tGPU0\tGPU1\n GPU0\tX\t{0}\n GPU1\t{0}\tX\n", cell);
        return node_from(command + "\n" + rows).gpus.at(0).peers.at(1);
    };
    EXPECT_TRUE(link("$ nvidia-smi topo -p2p r", "OK").access.is(true));
    EXPECT_TRUE(link("$ nvidia-smi topo -p2p r", "CNS").access.is(false));
    EXPECT_TRUE(link("$ nvidia-smi topo -p2p rw", "GNS").access.is(false));
    EXPECT_TRUE(link("$ nvidia-smi topo -p2p a", "NS").atomics.is(false));
    EXPECT_FALSE(link("$ nvidia-smi topo -p2p a", "NS").access.known());
    EXPECT_TRUE(link("$ nvidia-smi topo -p2p n", "OK").nvlink.is(true));
    EXPECT_FALSE(link("", "NS").access.known());
}

TEST(GpuList, ReadsCsvWithOrWithoutItsHeader) {
    const std::string row = "3, NVIDIA H100, 00000000:2A:00.0, 9.0, 550.54.15\n";
    for (const std::string& paste : Names{
             "index, name, pci.bus_id, compute_cap, driver_version\n" + row,
             "Index, Name, PCI Bus Id, Compute Cap, Driver Version\n" + row,
             row,
             "3.0;NVIDIA H100;00000000:2A:00.0;9.0;550.54.15\n",
             ("| driver_version | compute_cap | pci.bus_id | name | index |\n"
              "|-|-|-|-|-|\n| 550.54.15 | 9.0 | 00000000:2A:00.0 | NVIDIA H100 | 3 |\n"),
         }) {
        SCOPED_TRACE(paste);
        const Node node = node_from(paste);
        ASSERT_EQ(node.gpus.size(), 1);
        EXPECT_EQ(node.gpus[0].index, 3);
        EXPECT_EQ(node.gpus[0].name.get(), "NVIDIA H100");
        EXPECT_EQ(node.gpus[0].bus_id.get(), "0000:2a:00.0");
        EXPECT_EQ(node.gpus[0].compute_capability.get(), "9.0");
        EXPECT_EQ(node.software.gpu_driver.get(), "550.54.15");
    }
    EXPECT_THAT(node_from("index, name\n0, Alice\n").gpus, IsEmpty());
}

TEST(GpuList, ReadsTheNumberedListAndTheNvlinkDomain) {
    const Node node = node_from(
        "GPU 0: NVIDIA GB200 (UUID: GPU-12ab)\n"
        "index, fabric.state, fabric.cliqueId, fabric.clusterUuid\n"
        "0, Completed, 7, 5a-01\n1, Completed, 0, 00000000-0000\n2, [N/A], [N/A], [N/A]\n");
    ASSERT_EQ(node.gpus.size(), 3);
    EXPECT_EQ(node.gpus[0].uuid.get(), "GPU-12ab");
    EXPECT_EQ(node.gpus[0].nvlink_domain.get(), "5a-01/7");
    EXPECT_FALSE(node.gpus[1].nvlink_domain.known());
    EXPECT_FALSE(node.gpus[2].nvlink_domain.known());
}

const std::string nccl_xml = R"(<system version="1">
  <cpu numaid="0">
    <pci busid="0000:10:00.0" class="0x060400">
      <pci busid="0000:11:00.0" class="0x030200" vendor="0x10de"><gpu dev="0" sm="90"/></pci>
      <pci busid="0000:12:00.0" class="0x020700" vendor="0x15b3" device="0x1021">
        <nic><net name="mlx5_0" port="1" speed="400000"/></nic>
      </pci>
    </pci>
    <pci busid="0000:20:00.0" class="0x020700"/>
  </cpu>
  <cpu numaid="1">
    <pci busid="0000:90:00.0" class="0x030200" vendor="0x10de"><gpu dev="1" sm="90"/></pci>
  </cpu>
</system>
)";

TEST(NcclXml, GivesDistancesAndPorts) {
    const Node node = node_from("Here is our file:\n```xml\n" + nccl_xml + "```\n");
    EXPECT_THAT(port_rows(node), ElementsAre("mlx5_0:1 ACTIVE InfiniBand", "0000:20:00.0"));
    EXPECT_THAT(distance_rows(node), ElementsAre("PIX NODE", "SYS SYS"));
    EXPECT_FALSE(node.nics[1].named);
    EXPECT_EQ(node.nics[0].ports.at(1).rate_gbps.get(), 400);
    EXPECT_EQ(node.gpus[0].compute_capability.get(), "9.0");
    EXPECT_EQ(node.gpus[0].seen->place(), "paste:6");
}

TEST(NcclXml, TakesANicsNameFromAnotherInput) {
    const Node node = node_from(nccl_xml + "hca=mlx5_7 port=1 pci=0000:20:00.0 state=DOWN\n");
    EXPECT_THAT(port_rows(node), ElementsAre("mlx5_0:1 ACTIVE InfiniBand", "mlx5_7:1 DOWN ?"));
    EXPECT_THAT(distance_rows(node), ElementsAre("PIX NODE", "SYS SYS"));
}

TEST(HwlocXml, GivesDistancesAndPorts) {
    const Node node = node_from(R"(<?xml version="1.0"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0"><object type="Machine" nodeset="0x00000003">
 <object type="Package" nodeset="0x00000001"><object type="Bridge" bridge_pci="0000:[00-0f]">
  <object type="Bridge" pci_busid="0000:00:01.0">
   <object type="PCIDev" pci_busid="0000:01:00.0" pci_type="0302 [10de:20b0] [10de:134f] a1">
    <object type="OSDev" name="nvml0"><info name="GPUModel" value="NVIDIA A100"/></object>
   </object>
  </object>
  <object type="Bridge" pci_busid="0000:00:02.0">
   <object type="PCIDev" pci_busid="0000:02:00.0" pci_type="0207 [15b3:101b] [15b3:0007] 00">
    <object type="OSDev" name="mlx5_0"><info name="NodeGUID" value="0001:0002:0003:0004"/>
     <info name="Port1State" value="4"/><info name="Port1LID" value="0x12"/></object>
   </object>
  </object>
 </object></object>
 <object type="Package" nodeset="0x00000002"><object type="Bridge" bridge_pci="0000:[80-8f]">
  <object type="PCIDev" pci_busid="0000:81:00.0" pci_type="0200 [15b3:101d] [15b3:0016] 00">
   <object type="OSDev" name="mlx5_1"><info name="NodeGUID" value="0001:0002:0003:0005"/>
    <info name="Port1State" value="1"/><info name="Port1LID" value="0x0"/></object>
  </object>
 </object></object>
</object></topology>
)");
    EXPECT_THAT(port_rows(node),
                ElementsAre("mlx5_0:1 ACTIVE InfiniBand", "mlx5_1:1 DOWN Ethernet"));
    EXPECT_THAT(distance_rows(node), ElementsAre("PHB SYS"));
    EXPECT_EQ(node.gpus.at(0).name.get(), "NVIDIA A100");
}

TEST(Xml, RefusesADocumentThatIsCutShortTooDeepOrTooLarge) {
    EXPECT_THAT(refusal_of(nccl_xml.substr(0, 200)), HasSubstr("broken or cut short"));
    EXPECT_THAT(
        refusal_of("<system>" + repeated("<pci>", 50000) + repeated("</pci>", 50000) + "</system>"),
        HasSubstr("deeper than 64 levels"));
    EXPECT_THAT(refusal_of("<system>\n" + repeated(std::string(1 << 19, 'a') + "\n", 33)),
                HasSubstr("over the limit of 16 MiB"));
}

TEST(Matrix, IsReadUpToTheLimitOfGpus) {
    EXPECT_EQ(node_from(matrix(Names(max_gpus, "0"))).gpus.size(), max_gpus);
    EXPECT_THAT(refusal_of(matrix(Names(max_gpus + 1, "0"))), HasSubstr("more than 256 GPUs"));
}

}  // namespace
}  // namespace shmemtune::test
