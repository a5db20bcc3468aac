#pragma once

#include <array>

/// The names of the settings that advice reads or writes.
namespace shmemtune::variable {

inline constexpr auto remote_transport = "NVSHMEM_REMOTE_TRANSPORT";
inline constexpr auto enable_ibgda = "NVSHMEM_IB_ENABLE_IBGDA";
inline constexpr auto enable_gdaki = "NVSHMEM_GPUNETIO_ENABLE_GDAKI";
inline constexpr auto libfabric_provider = "NVSHMEM_LIBFABRIC_PROVIDER";
inline constexpr auto conf_file = "NVSHMEM_CONF_FILE";
inline constexpr auto disable_p2p = "NVSHMEM_DISABLE_P2P";
inline constexpr auto disable_mnnvl = "NVSHMEM_DISABLE_MNNVL";
inline constexpr auto disable_vmm = "NVSHMEM_DISABLE_CUDA_VMM";
inline constexpr auto disable_gdrcopy = "NVSHMEM_DISABLE_GDRCOPY";
inline constexpr auto disable_dmabuf = "NVSHMEM_IB_DISABLE_DMABUF";
inline constexpr auto ibgda_handler = "NVSHMEM_IBGDA_NIC_HANDLER";
inline constexpr auto gid_index = "NVSHMEM_IB_GID_INDEX";

inline constexpr auto mapping_flag = "NVSHMEM_ENABLE_NIC_PE_MAPPING";
inline constexpr auto hca_list = "NVSHMEM_HCA_LIST";
inline constexpr auto hca_mapping = "NVSHMEM_HCA_PE_MAPPING";
inline constexpr auto hca_prefix = "NVSHMEM_HCA_PREFIX";
inline constexpr auto multi_port = "NVSHMEM_ENABLE_MULTI_PORT";
inline constexpr auto ibgda_multi_port = "NVSHMEM_IBGDA_ENABLE_MULTI_PORT";
inline constexpr auto max_nics = "NVSHMEM_MAX_NICS_PER_PE";
inline constexpr auto libfabric_max_nics = "NVSHMEM_LIBFABRIC_MAX_NIC_PER_PE";
inline constexpr auto netdevs_policy = "NVSHMEM_NETDEVS_POLICY";

inline constexpr auto proxy_rc_count = "NVSHMEM_IB_NUM_RC_PER_DEVICE";
inline constexpr auto ibgda_rc_count = "NVSHMEM_IBGDA_NUM_RC_PER_PE";
inline constexpr auto ibgda_dci_count = "NVSHMEM_IBGDA_NUM_DCI";
inline constexpr auto ibgda_dct_count = "NVSHMEM_IBGDA_NUM_DCT";
inline constexpr auto gpunetio_cpu_rc_count = "NVSHMEM_GPUNETIO_NUM_RC_PER_PE_CPU";
inline constexpr auto gpunetio_gpu_rc_count = "NVSHMEM_GPUNETIO_NUM_RC_PER_PE_GPU";

/// Those that decide which NICs a PE gets.
inline constexpr std::array nic_choice{mapping_flag, hca_list,         hca_mapping, hca_prefix,
                                       multi_port,   ibgda_multi_port, max_nics,    netdevs_policy};

}  // namespace shmemtune::variable
