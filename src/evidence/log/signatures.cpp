#include "evidence/log/signatures.h"

#include <array>

#include "support/text.h"

namespace shmemtune {
namespace {

using enum LogMeaning;

struct Signature {
    LogMeaning meaning;
    std::string_view pattern;  ///< `*` stands for the shortest text that fits; last, for the rest.
};

// The first match wins. Spellings are NVSHMEM's own.
constexpr auto signatures = std::to_array<Signature>({
    {harmless, "(type: *, default: "},
    {harmless, "status 0 cudaErrorInvalidValue"},
    {harmless, "Unable to dlopen libmlx5dv"},
    {harmless, "We may need to "},
    {harmless, "GPU CPU mapping disabled"},
    {harmless, "DMA-BUF backend unavailable"},

    {transport_requested, "Selected remote transport: *"},
    {transport_requested, "transport skipped in favor of: *"},
    {ibgda_started, "Successfully initialized the transport: IBGDA. It will be used"},
    {transport_started, "Successfully initialized the transport: *"},
    {gdaki_started, "GPUNetIO GDAKI enabled for device-side APIs"},
    {ibgda_handler, "NIC handler will be *"},

    {remote_init_failed, "init failed for remote transport: *"},
    {named_init_failed, "init failed for transport: *"},
    {connect_failed, "connect EPS failed"},
    {plugin_failed, "Unable to open the * transport"},
    {plugin_failed, "neither nv_peer_mem, or nvidia_peermem detected"},
    {plugin_failed, "Unable to dlopen libibverbs"},
    {plugin_failed, "get_device_list failed"},
    {plugin_failed, "no IB devices found"},
    {plugin_failed, "no active IB device"},
    {plugin_failed, "no suitable IB device found"},
    {plugin_failed, "incompatible version of the transport interface"},
    {plugin_failed, "NVSHMEM_IBGDA_NIC_HANDLER=cpu requires"},
    {plugin_failed, "NVSHMEM_IBGDA_NIC_HANDLER is not valid"},
    {plugin_failed, "NVSHMEM_QP_DEPTH must be at least"},
    {plugin_failed, "NVSHMEM_QP_DEPTH can be at most"},
    {plugin_failed, "must not be larger than QP depth"},
    {plugin_failed, "Invalid libfabric transport persona"},
    {plugin_failed, "No providers matched fi_getinfo query"},
    {plugin_failed, "libfabric transport requires libfabric"},
    {plugin_failed, "Unable to create ah"},
    {plugin_failed, "QP modify INIT->RTR failed"},
    {plugin_failed, "Invalid NVSHMEM_IB_PKEY_INDEX"},
    {plugin_failed, "NVSHMEM_IB_ATOMIC_POLICY must have the same value"},
    {plugin_failed, "HCA name too long in HCA list"},
    {plugin_failed, "Too many device/port entries"},
    {plugin_failed, "user selected IB device * has no usable GID"},

    {pe_of_process, "PE * (process) affinity to"},
    {pe_of_process, "[*] Created stream"},
    {nic_used, "[*] *: device used *, "},
    {nic_used, "[*] *: selected slot * uses *, "},
    {device_listed, "Enumerated IB devices in the system - device id=* (of *), name=*, "},
    {slot_listed, "Ordered list of devices for assignment - idx=* (of *), device id=*, "},
    {slot_picked, "NVSHMEM_ENABLE_NIC_PE_MAPPING = 0, device 0 setting dev_id = *"},
    {slot_picked, "NVSHMEM_ENABLE_NIC_PE_MAPPING = 1, setting dev_id = *"},
    {slot_picked, "connection slot * uses dev_id = *"},

    {mapped_peers, "P2P list:*"},
    {mapped_peers, "P2P connected list:*"},
    {peer_reach, "[*] reach * to peer * over transport"},
    {node_team, "NVSHMEMX_TEAM_NODE: *size=*"},
    {rail_team, "NVSHMEMX_TEAM_SAME_MYPE_NODE: *size=*"},
    {gpu_team, "NVSHMEMI_TEAM_SAME_GPU: *size=*"},
    {gpu_shared, "More than 1 PE per GPU detected"},
    {gpu_shared, "NVLS: disabled because PEs * share the same physical GPU"},
    {mpg_limited, "(MPG) detected but MPS is not running"},
    {mpg_limited, "(MPG) detected, MPS is also available, but"},
    {mpg_full, "(MPG) detected, MPS is also available, and"},
    {mpg_limited, "MPG synchronization support selected for all PEs: limited"},
    {waits_supported, "MPG synchronization support selected for all PEs: full"},

    {fatal, "Peer GPU * is not accessible"},
    {fatal, "building transport map failed"},
    {fatal, "Unable to initialize any transports"},
    {fatal, "nvshmem setup connections failed"},
    {fatal, "NVSHMEM_GPUNETIO_ENABLE_GDAKI=1 requires"},
    {fatal, "IBGDA and GPUNetIO GDAKI cannot be enabled at the same time"},
    {fatal, "NVSHMEM requires the same number of PEs on all nodes"},
    {fatal, "NVSHMEM device library version*does not match"},
    {fatal, "NVSHMEM version in CUmodule*does not match"},
    {fatal, "NCCL availability is not consistent across PEs"},
    {fatal, "Bootstrap unable to load"},
    {fatal, "No socket interface found"},
    {fatal, "No usable listening interface found"},
    {fatal, "Connection closed by remote peer"},
    {fatal, "Not enough space for allocating memory"},
    {fatal, "allocate_physical_memory_to_heap failed"},
    {fatal, "cuMulticastAddDevice failed"},
    {fatal, "Subscribing multicast group failed"},
    {fatal, "NVLS resource setup failed"},
    {fatal, "Invalid size in environment variable"},
    {fatal, "mem registration failed"},
    {fatal, "not supported with libfabric currently"},
    {fatal, "Unable to register gpu memory handle info"},
    {fatal, "RMA/AMO verb * not implemented"},
    {fatal, "atomic verb * unsupported without a GPU CPU mapping"},
    {fatal, "Floating-point atomic add is not supported by"},
    {fatal, "not supported with limited MPG"},
    {fatal, "ibv_poll_cq failed"},
    {fatal, "No more teams available"},
    {fatal, "Unable to allocate enough duplicate teams"},
    {fatal, "NVSHMEM API called before NVSHMEM initialization"},
    {fatal, "initialization failed, exiting"},
    {fatal, "non-zero status: *: *, exiting..."},
    {fatal, "] cuda failed with "},
    {fatal, "CUDA error: "},
    {fatal, "CUDA driver version is insufficient"},
    {fatal, "no CUDA-capable device is detected"},
    {fatal, "no kernel image is available for execution"},
    {fatal, "an illegal memory access was encountered"},
    {fatal, "error while loading shared libraries"},
    {fatal, "symbol lookup error: "},
    {fatal, "terminate called after throwing"},

    {launcher_failed, "pmix_mca_base_component_repository_open"},
    {launcher_failed, "Segmentation fault"},
    {launcher_failed, "(core dumped)"},
    {launcher_failed, "srun: error: *: task"},
    {launcher_failed, "srun: error: Unable to "},
    {launcher_failed, "srun: error: Invalid "},
    {launcher_failed, "srun: error: *launch failed"},
    {launcher_failed, "srun: fatal: "},
    {launcher_failed, "srun: Job step aborted"},
    {launcher_failed, "error: * CANCELLED AT "},
    {launcher_failed, "error: execve(): "},
    {launcher_failed, "error: Detected * oom"},
    {launcher_failed, " detected that one or more processes exited with non-zero status"},
    {launcher_failed, " noticed that process rank * exited on signal"},
    {launcher_failed, " has exited due to process rank"},
    {launcher_failed, " was unable to launch the specified application"},
    {launcher_failed, " was unable to find the specified executable"},
    {launcher_failed, " has detected an attempt to run as root"},
    {launcher_failed, "There are not enough slots available in the system"},
    {launcher_failed, "was unable to reliably start one or more daemons"},
    {launcher_failed, "MPI_ABORT was invoked on rank"},
    {launcher_failed, "An error occurred in MPI_Init"},
    {launcher_failed, "BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES"},
    {launcher_failed, "HYDU_create_process *execvp error"},
    {launcher_failed, "[mpiexec@*] *error"},
    {launcher_failed, "[proxy:*] *assert (*) failed"},

    {version, "NVSHMEM v*"},
});

std::optional<std::vector<std::string_view>> match(std::string_view pattern,
                                                   std::string_view text) {
    std::vector<std::string_view> values;
    for (bool first = true;; first = false) {
        const std::size_t star = pattern.find('*');
        const std::string_view part = pattern.substr(0, star);
        const std::size_t at = part.empty() ? text.size() : text.find(part);
        if (at == std::string_view::npos) return std::nullopt;
        if (!first) values.push_back(trim(text.substr(0, at)));
        if (star == std::string_view::npos) return values;
        text.remove_prefix(at + part.size());
        pattern.remove_prefix(star + 1);
    }
}

}  // namespace

std::optional<LogMatch> match_signature(std::string_view text) {
    for (const Signature& signature : signatures) {
        if (auto values = match(signature.pattern, text)) {
            return LogMatch{signature.meaning, std::move(*values)};
        }
    }
    return std::nullopt;
}

}  // namespace shmemtune
