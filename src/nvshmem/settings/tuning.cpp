#include "nvshmem/settings/tuning.h"

#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace tuning_table {

using enum TuneClass;
using enum TuneTopic;

// The transport and the NIC mapping are not here: advice/transport and advice/nics supply them.
constexpr auto specs = std::to_array<TuningSpec>({
    {"TMA_POLICY", first, tma, "DISABLE ENABLE"},

    {"ENABLE_MULTI_PORT", first, several_nics, "0 1"},
    {"IBGDA_ENABLE_MULTI_PORT", first, several_nics, "0 1"},
    {"MAX_NICS_PER_PE", first, several_nics, "1 2 4", "0"},
    {"LIBFABRIC_MAX_NIC_PER_PE", first, several_nics, "1 2 4 16"},
    {"QP_DEPTH", first, network, "256 1024 4096"},
    {"IB_NUM_RC_PER_DEVICE", first, network, "1 2 4 8"},
    {"PROXY_REQUEST_BATCH_MAX", first, proxy, "8 16 32 64 128"},
    {"TRANSPORT_BATCH_MAX_OPS", first, proxy, "1 8 16 32 64"},
    {"IBGDA_NUM_RC_PER_PE", first, network, "0 1 2 4 8 16 32", "0"},
    {"IBGDA_RC_MAP_BY", first, network, "cta sm warp none"},
    {"IBGDA_NUM_DCI", first, network, "0 1 8 32", "0"},
    {"IBGDA_DCI_MAP_BY", first, network, "cta sm warp dct"},
    {"IBGDA_NUM_REQUESTS_IN_BATCH", first, network, "1 8 32 128"},
    // `auto` is `gpu` wherever that works.
    {"IBGDA_NIC_HANDLER", first, network, "auto cpu cpu_host_memory"},
    {"GPUNETIO_NUM_RC_PER_PE_CPU", first, network, "1 2 4 8"},
    {"GPUNETIO_NUM_RC_PER_PE_GPU", first, gdaki, "1 2 4 8 16"},
    {"GPUNETIO_RC_MAP_BY", first, gdaki, "none cta sm warp"},
    {"GPUNETIO_NUM_REQUESTS_IN_BATCH", first, gdaki, "1 8 32 128"},
    {"GPUNETIO_NIC_HANDLER", first, gdaki, "auto cpu"},
    {"LIBFABRIC_PROXY_REQUEST_BATCH_MAX", first, network, "8 32 128"},
    {"LIBFABRIC_SIGNAL_WAIT_SPIN_COUNT", first, network, "0 1024 16384"},

    {"DISABLE_NCCL", first, nccl, "0 1"},
    {"DISABLE_NVLS", first, collectives, "0 1"},
    {"DISABLE_CE_COLLECTIVES", first, collectives, "0 1"},
    {"MAX_CTAS", first, collectives, "1 4 8 16 32", "unset"},
    {"BARRIER_DISSEM_KVAL", first, barrier, "2 4 8"},
    {"BARRIER_TG_DISSEM_KVAL", first, barrier, "2 4 8 16"},
    {"BCAST_ALGO", first, broadcast, "0 1 2 3 4", "all"},
    {"FCOLLECT_LL_THRESHOLD", first, fcollect, "0 512 2K 8K 32K"},
    {"REDUCE_ALGO", first, reduce, "0 3 4", "all"},
    {"REDUCE_SCRATCH_SIZE", first, reduce, "512K 2M 8M"},
    {"REDUCESCATTER_ALGO", first, reduce_scatter, "0 2 3", "all"},

    {"CPU_AFFINITY", second},
    {"MAX_PEER_STREAMS", second},
    {"DISABLE_LOCAL_ONLY_PROXY", second},
    {"DISABLE_MNNVL", second, network},
    {"NETDEVS_POLICY", second, network},
    {"DISABLE_DATA_DIRECT", second, network},
    {"IB_ENABLE_RELAXED_ORDERING", second, network},
    {"REGION_HOST_BATCH_MAX_OPS", second, network, "", "0"},
    {"REGION_DEVICE_BATCH_THRESHOLD", second, network, "", "0"},
    {"IBGDA_NUM_SHARED_DCI", second, network},
    {"IBGDA_NUM_DCT", second, network},
    {"IBGDA_NUM_FETCH_SLOTS_PER_RC", second, network},
    {"IBGDA_NUM_FETCH_SLOTS_PER_DCI", second, network},
    {"IBGDA_FORCE_NIC_BUF_MEMTYPE", second, network},
    {"GPUNETIO_NUM_FETCH_SLOTS_PER_RC", second, gdaki},
    {"LIBFABRIC_ENABLE_DMABUF", second, network},
    {"LIBFABRIC_DISABLE_BATCH_RMA", second, network},
    {"BCAST_TREE_KVAL", second, broadcast},
    {"FCOLLECT_ALGO", second, fcollect, "", "all"},
    {"FCOLLECT_LL128_THRESHOLD", second, fcollect},
    {"FCOLLECT_NVLS_THRESHOLD", second, fcollect},
    {"FCOLLECT_NTHREADS", second, fcollect, "", "unset"},
    {"REDUCE_RECEXCH_KVAL", second, reduce},
    {"REDMAXLOC_ALGO", second, reduce, "", "all"},
    {"REDUCE_NVLS_THRESHOLD", second, reduce},
    {"REDUCE_NTHREADS", second, reduce, "", "unset"},
    {"REDUCESCATTER_NVLS_THRESHOLD", second, reduce_scatter},
    {"REDUCESCATTER_NTHREADS", second, reduce_scatter, "", "unset"},

    {"IB_TRAFFIC_CLASS", site, network, "", "all"},
    {"IB_SL", site, network, "", "all"},
    {"IB_PKEY_INDEX", site, network, "", "all"},
    {"IB_ROUTABLE_FLID_GID_INDEX", site, network, "", "all"},
    {"GPUNETIO_ENABLE_ORDERING_SEMANTIC", site, network},
    {"UCX_TLS", site, network},

    {"BYPASS_ACCESSIBILITY_CHECK", unsafe},
    {"BYPASS_FLUSH", unsafe},
    {"ASSERT_ATOMICS_SYNC", unsafe},
    {"DISABLE_SELF_WRITE_CE_COLL", unsafe},
    {"IGNORE_CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", unsafe},
    {"IB_ATOMIC_POLICY", unsafe},
});

// RC queue pairs carry IBGDA's data, and DC only where there are none.
constexpr std::string_view for_rc = "IBGDA_RC_MAP_BY IBGDA_NUM_FETCH_SLOTS_PER_RC";
constexpr std::string_view for_dc =
    "IBGDA_NUM_DCI IBGDA_NUM_SHARED_DCI IBGDA_DCI_MAP_BY IBGDA_NUM_DCT "
    "IBGDA_NUM_FETCH_SLOTS_PER_DCI";
constexpr std::string_view for_nvls =
    "DISABLE_NVLS REDUCE_ALGO REDUCESCATTER_ALGO FCOLLECT_NVLS_THRESHOLD REDUCE_NVLS_THRESHOLD "
    "REDUCESCATTER_NVLS_THRESHOLD";

// DeepEP picks its queue pairs and rings its doorbells itself, and fetches nothing.
constexpr std::string_view replaced_by_deepep =
    "IBGDA_RC_MAP_BY IBGDA_NUM_REQUESTS_IN_BATCH IBGDA_NUM_FETCH_SLOTS_PER_RC "
    "REGION_HOST_BATCH_MAX_OPS REGION_DEVICE_BATCH_THRESHOLD MAX_PEER_STREAMS";

struct Dependents {
    std::string_view names;
    std::string_view on;
    bool needs_zero;
};

constexpr auto dependents = std::to_array<Dependents>({
    {for_rc, "IBGDA_NUM_RC_PER_PE", false},
    {for_dc, "IBGDA_NUM_RC_PER_PE", true},
    {for_nvls, "DISABLE_CUDA_VMM", true},
    {for_nvls, "DISABLE_NVLS", true},
    {"MAX_NICS_PER_PE", "ENABLE_MULTI_PORT", false},
});

constexpr auto ceilings = std::to_array<SettingCeiling>({
    {"NVSHMEM_IBGDA_NUM_REQUESTS_IN_BATCH", "NVSHMEM_QP_DEPTH", plugins::ibgda, true},
    {"NVSHMEM_GPUNETIO_NUM_REQUESTS_IN_BATCH", "NVSHMEM_QP_DEPTH", plugins::gpunetio, true},
    {"NVSHMEM_IBGDA_NUM_SHARED_DCI", "NVSHMEM_IBGDA_NUM_DCI", plugins::ibgda, false},
});

bool lists(std::string_view short_names, std::string_view name) {
    return name.starts_with(setting_prefix) &&
           includes(words(short_names), name.substr(setting_prefix.size()));
}

}  // namespace tuning_table

const SettingSpec& TuningSpec::setting() const {
    return *find_setting(formatted("{}{}", setting_prefix, name));
}

bool TuningSpec::is_unordered(std::string_view value) const {
    return unordered == "all" || includes(words(unordered), value);
}

std::span<const TuningSpec> tuning_specs() {
    return tuning_table::specs;
}

const TuningSpec* find_tuning(std::string_view name) {
    const auto found = std::ranges::find_if(tuning_specs(), [&](const TuningSpec& spec) {
        return tuning_table::lists(spec.name, name);
    });
    return found == tuning_specs().end() ? nullptr : &*found;
}

std::vector<SettingDependency> dependencies_of(std::string_view name) {
    std::vector<SettingDependency> found;
    for (const auto& [names, on, needs_zero] : tuning_table::dependents) {
        if (tuning_table::lists(names, name) && !tuning_table::lists(on, name))
            found.push_back({formatted("{}{}", setting_prefix, on), needs_zero});
    }
    return found;
}

bool needs_nvls(std::string_view name) {
    return tuning_table::lists(tuning_table::for_nvls, name);
}

bool deepep_bypasses(std::string_view name) {
    const TuningSpec* tuning = find_tuning(name);
    if (!tuning) return false;
    const Plugins readers = tuning->setting().readers;
    return (readers != plugins::core && !(readers & plugins::ibgda)) ||
           tuning->topic == TuneTopic::proxy ||
           (tuning->topic >= TuneTopic::tma && tuning->topic != TuneTopic::barrier) ||
           tuning_table::lists(tuning_table::replaced_by_deepep, name);
}

std::string_view algorithm_ids(std::string_view name) {
    if (name == "NVSHMEM_REDUCE_ALGO") return "0 1 3 4";
    if (name == "NVSHMEM_REDUCESCATTER_ALGO") return "0 2 3";
    return name == "NVSHMEM_FCOLLECT_ALGO" ? "0" : "";
}

std::span<const SettingCeiling> setting_ceilings() {
    return tuning_table::ceilings;
}

std::string_view words_of_calls(TuneTopic topic) {
    using enum TuneTopic;
    switch (topic) {
        case tma: return "give_smem";
        // The other collectives hold barriers.
        case barrier: return "barrier sync broadcast bcast fcollect allgather reduce alltoall";
        case broadcast: return "broadcast bcast";
        case fcollect: return "fcollect allgather";
        case reduce: return "reduce";
        case reduce_scatter: return "reducescatter reduce_scatter";
        case collectives:
        case nccl: return "broadcast bcast fcollect allgather reduce alltoall";
        default: return "";
    }
}

}  // namespace shmemtune
