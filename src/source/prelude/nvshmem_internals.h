// What projects use of NVSHMEM's headers beyond its API.
// clang-format off
#pragma once
#include "cuda_libraries.h"
#define NVSHMEMI_IBGDA_MIN_QP_DEPTH 128
#define NVSHMEMI_WARP_SIZE 32
struct nvshmemi_device_host_state_t {
    int mype, npes, node_mype, node_npes;
    void *heap_base, **peer_heap_base_p2p, **peer_heap_base_remote;
    size_t heap_size;
};
struct nvshmemi_ibgda_device_state_t {
    size_t log2_cumem_granularity;
    uint32_t num_shared_dcis, num_exclusive_dcis, ndcts_per_pe, num_qp_groups, num_dct_groups,
        num_rc_per_pe, num_requests_in_batch;
    int num_devices_initialized;
    bool nic_buf_on_gpumem, support_half_av_seg, may_skip_cst, use_async_postsend;
};
extern nvshmemi_device_host_state_t nvshmemi_device_state_d;
extern nvshmemi_ibgda_device_state_t nvshmemi_ibgda_device_state_d;
typedef uint16_t __be16;
typedef uint32_t __be32;
typedef uint64_t __be64;
template <int I, class... Ts>
constexpr std::tuple_element_t<I, std::tuple<Ts...>> get(const nvshmemx::shape<Ts...>&);
namespace cg = cooperative_groups;

// In 3.4 these may take a root.
namespace nvshmemx {
#define ROOTED_(N) template <class Src, class Dst, class At, tile_coll_algo_t> \
    int N(nvshmem_team_t, Src, Dst, At, At, int, uint64_t);
#define SCOPES_(N) ROOTED_(N) ROOTED_(N##_warp) ROOTED_(N##_warpgroup) ROOTED_(N##_block)
SCOPES_(tile_sum_allreduce) SCOPES_(tile_min_allreduce) SCOPES_(tile_max_allreduce)
#undef ROOTED_
#undef SCOPES_
}
