#include "evidence/reading.h"
#include "helpers/pastes.h"

namespace shmemtune::test {
namespace {

const std::string transport_facts = R"([collector]
schema: nvshmem-transport-facts-v1
hostname: n1
prefix_source: NVSHMEM_PREFIX
nvshmem_prefix: /opt/nvshmem

[nvshmem-version]
nvshmem_info: not found
header: /opt/nvshmem/include/non_abi/nvshmem_version.h
#define NVSHMEM_VENDOR_BASE_VERSION_STRING "3.7.2"

[nvshmem-plugins]
plugin: /opt/nvshmem/lib/nvshmem_transport_ibgda.so.6
plugin: /opt/nvshmem/lib/nvshmem_transport_ibrc.so
plugin: /opt/nvshmem/lib/nvshmem_transport_ibrc.so.6
plugin_count_in_selected_prefix: 3

[nvshmem-configuration]
transport_related_environment:
NVSHMEM_HCA_LIST=mlx5_0 mlx5_1
configuration_file: /opt/nvshmem/etc/nvshmem.conf
NVSHMEM_REMOTE_TRANSPORT=ucx

[gpu]
gpu_inventory:
0, NVIDIA H100, 00000000:18:00.0, 9.0, 550.54.15
gpu_inventory_exit_status: 0
gpu_topology:
)" + matrix({"04"}) + R"(gpu_topology_exit_status: 0

[kernel-driver]
PeerMappingOverride: not present
module: nvidia_peermem loaded
module: nv_peer_mem not_loaded

[rdma-ports]
rdma_device: mlx5_0
  pci_device: 0000:19:00.0
  vendor: 0x15b3
  driver: mlx5_core
  netdev: ib0
  port: 1
    state: 4: ACTIVE
    phys_state: 5: LinkUp
    link_layer: InfiniBand
    rate: 400 Gb/sec (4X NDR)

[rdma-stack]
verbs_devices:
2 HCAs found:
    mlx5_1
    mlx5_0
verbs_devices_exit_status: 0

[gdrcopy]
gdrcopy_status: driver_not_detected

[provider-stacks]
pkg_config: libfabric 1.22.0
)";

TEST(TransportCollector, IsReadWhole) {
    const Node node = node_from(transport_facts);
    const Software& software = node.software;
    EXPECT_EQ(node.hostname, "n1");
    EXPECT_EQ(software.nvshmem.version.get(), (Version{3, 7, 2}));
    EXPECT_EQ(software.nvshmem.prefix.get(), "/opt/nvshmem");
    EXPECT_THAT(keys_of(software.nvshmem.plugins), ElementsAre("ibgda", "ibrc"));
    EXPECT_NE(software.nvshmem.plugin_inventory, nullptr);
    EXPECT_THAT(distance_rows(node), ElementsAre("PIX SYS"));
    EXPECT_EQ(node.gpus.at(0).bus_id.get(), "0000:18:00.0");
    EXPECT_THAT(port_rows(node), ElementsAre("mlx5_0:1 ACTIVE InfiniBand", "mlx5_1"));
    EXPECT_EQ(node.verbs_order.get(), (Names{"mlx5_1", "mlx5_0"}));
    EXPECT_TRUE(software.peermem.is(true));
    EXPECT_TRUE(software.gdrdrv.is(false));
    EXPECT_FALSE(software.peer_mapping_override.known());
    EXPECT_EQ(software.libfabric.version.get(), (Version{1, 22, 0}));
    EXPECT_THAT(setting_rows(node.settings.environment),
                ElementsAre("NVSHMEM_HCA_LIST=mlx5_0 mlx5_1"));
    EXPECT_THAT(node.settings.files, IsEmpty());
    EXPECT_THAT(finding_ids(node), ElementsAre("config-file-unread"));
}

TEST(TransportCollector, ATrimmedListOfPluginsIsNotComplete) {
    const Installation nvshmem = node_from(
                                     "plugin_transport: ibrc\n...\n"
                                     "plugin_count_in_selected_prefix: 5\n")
                                     .software.nvshmem;
    EXPECT_THAT(keys_of(nvshmem.plugins), ElementsAre("ibrc"));
    EXPECT_EQ(nvshmem.plugin_inventory, nullptr);
}

TEST(TransportCollector, ShowsAMachineWithNoHardware) {
    const Node node = node_from(
        "[gpu]\nnvidia_smi: not found\n[rdma-ports]\n"
        "rdma_device: none visible in /sys/class/infiniband\n");
    EXPECT_NE(node.no_gpu, nullptr);
    EXPECT_NE(node.no_rdma, nullptr);
    EXPECT_THAT(node.nics, IsEmpty());
}

TEST(TopologyCollector, IsReadWholeOrWithoutItsEscapes) {
    const Node node = node_from(R"([nvshmem-version]
command=nvshmem-info\ -n exit_status=0
NVSHMEM v3.6.5
[gpu-pci]
command=nvidia-smi\ --query-gpu=index\,pci.bus_id\,name\ --format=csv\,noheader exit_status=0
0, 00000000:18:00.0, H20
[gpu-nic-topology]
command=nvidia-smi\ topo\ -m exit_status=0
)" + matrix({"13"}) + R"([rdma-ports]
hca=mlx5_0 port=1 pci=0000:19:00.0 state=4:\ ACTIVE active=yes link_layer=Ethernet netdev=eth0
hca=mlx5_1 port=1 pci=unknown state=1: DOWN active=no link_layer=unknown netdev=none
[diagnostics]
message=none
)");
    EXPECT_EQ(node.software.nvshmem.version.get(), (Version{3, 6, 5}));
    EXPECT_EQ(node.gpus.at(0).name.get(), "H20");
    EXPECT_THAT(distance_rows(node), ElementsAre("PXB NODE"));
    EXPECT_THAT(port_rows(node), ElementsAre("mlx5_0:1 ACTIVE Ethernet", "mlx5_1:1 DOWN ?"));
    EXPECT_FALSE(node.verbs_order.known());
    EXPECT_THAT(finding_ids(node), IsEmpty());
}

TEST(PerformanceCollector, IsReadWholeAndUnsetIsNoValue) {
    const Node node = node_from(R"([metadata]
hostname=n2
[nvshmem]
nvshmem-info=unavailable
NVSHMEM_PREFIX=unset
[cuda-and-gpus]
CUDA_VISIBLE_DEVICES=unset
command=nvidia-smi --query-gpu=index\,name\,uuid\,pci.bus_id\,driver_version --format=csv\,noheader
exit_status=0
0, NVIDIA B200, GPU-12ab, 00000000:18:00.0, 570.86.15
gpu_count=1
command=nvidia-smi topo -m
exit_status=255
output=(empty)
nvidia_peermem=not-detected
[rdma-ports]
hca=mlx5_0 port=1 state=4:\ ACTIVE physical_state=5:\ LinkUp link_layer=InfiniBand rate=400\ Gb/sec
ports_found=1
[relevant-environment]
LD_LIBRARY_PATH=/opt/lib
NVSHMEM_DEBUG_FILE=my log.$$
)");
    EXPECT_EQ(node.hostname, "n2");
    EXPECT_EQ(node.gpus.at(0).uuid.get(), "GPU-12ab");
    EXPECT_THAT(port_rows(node), ElementsAre("mlx5_0:1 ACTIVE InfiniBand"));
    EXPECT_EQ(node.nics[0].ports.at(1).rate_gbps.get(), 400);
    EXPECT_TRUE(node.software.peermem.is(false));
    EXPECT_THAT(setting_rows(node.settings.environment),
                ElementsAre("NVSHMEM_DEBUG_FILE=my log.$$"));
    ASSERT_THAT(finding_ids(node), ElementsAre("nvidia-smi-unresolved"));
    EXPECT_THAT(node.findings[0].fix, HasSubstr("`nvidia-smi topo -m` by hand"));
}

}  // namespace
}  // namespace shmemtune::test
