// NVSHMEM 3.9.1's public API, declared for Clang to parse after the CUDA prelude. Every function
// is callable from both sides, so that one pass reads host and device code.
// clang-format off
#define NVSHMEM_MAJOR_VERSION 1
#define NVSHMEM_MINOR_VERSION 3
#define NVSHMEM_VENDOR_MAJOR_VERSION 3
#define NVSHMEM_VENDOR_MINOR_VERSION 9
#define NVSHMEM_VENDOR_PATCH_VERSION 1
#define NVSHMEM_VENDOR_PACKAGE_VERSION 0
#define NVSHMEM_VENDOR_VERSION 30901
#define NVSHMEM_VENDOR_STRING "NVSHMEM v3.9.1"
#define NVSHMEM_MAX_NAME_LEN 256
#define NVSHMEMX_TRANSPORT_POLICY_AVAILABLE 1
#define NVSHMEM_TEAM_CONFIG_MASK_NUM_CONTEXTS 1
#define NVSHMEM_TEAM_CONFIG_MASK_UNIQUEID 2
#define NVSHMEM_TEAM_UNIQUID_INITIALIZER (~0ULL)
#define NVSHMEM_TEAM_CONFIG_INITIALIZER {}
#define NVSHMEMX_INIT_ARGS_INITIALIZER {}
#define NVSHMEMX_INIT_ARGS_V2_INITIALIZER {}
#define NVSHMEMX_INIT_ATTR_INITIALIZER {}
#define NVSHMEMX_REGION_ATTRS_INITIALIZER {}
#define NVSHMEMX_UNIQUEID_INITIALIZER {}
#define NVSHMEMX_UNIQUEID_ARGS_INITIALIZER {}
#define nvshmem_sync nvshmem_team_sync

typedef int32_t nvshmem_team_t, nvshmemx_team_t;
typedef int nvshmemx_qp_handle_t;
typedef uint64_t nvshmemx_team_uniqueid_t, nvshmemx_region_handle_t;
enum nvshmemx_signal_op_t { NVSHMEM_SIGNAL_SET = 9, NVSHMEM_SIGNAL_ADD };
enum nvshmemx_cmp_type_t {
    NVSHMEM_CMP_EQ, NVSHMEM_CMP_NE, NVSHMEM_CMP_GT, NVSHMEM_CMP_LE, NVSHMEM_CMP_LT, NVSHMEM_CMP_GE };
enum nvshmem_team_id_t {
    NVSHMEM_TEAM_INVALID = -1, NVSHMEM_TEAM_WORLD, NVSHMEM_TEAM_SHARED, NVSHMEMX_TEAM_NODE,
    NVSHMEMX_TEAM_SAME_MYPE_NODE, NVSHMEM_TEAM_MC_SHARED = 6, NVSHMEM_TEAM_CFT_SHARED,
    NVSHMEM_TEAM_CFT_MC_SHARED };
enum nvshmemx_smem_amount_t {
    NVSHMEMX_SMEM_RECOMMENDED, NVSHMEMX_SMEM_MINIMUM, NVSHMEMX_SMEM_BARRIERS_ONLY };
enum nvshmemx_region_hint_t { NVSHMEMX_REGION_HINT_NONE, NVSHMEMX_REGION_HINT_BATCH_RMA };
enum nvshmemx_thread_support_t {
    NVSHMEM_THREAD_SINGLE, NVSHMEM_THREAD_FUNNELED, NVSHMEM_THREAD_SERIALIZED,
    NVSHMEM_THREAD_MULTIPLE };
enum nvshmemx_init_status_t {
    NVSHMEM_STATUS_NOT_INITIALIZED, NVSHMEM_STATUS_IS_BOOTSTRAPPED, NVSHMEM_STATUS_IS_INITIALIZED,
    NVSHMEM_STATUS_LIMITED_MPG, NVSHMEM_STATUS_FULL_MPG, NVSHMEM_STATUS_INVALID = 0x7fffffff };
enum nvshmemx_qp_handle_index_t {
    NVSHMEMX_QP_HOST, NVSHMEMX_QP_DEFAULT, NVSHMEMX_QP_ANY = 0x7fffffff,
    NVSHMEMX_QP_ALL = NVSHMEMX_QP_ANY };
enum nvshmem_pe_index_t {
    NVSHMEM_PE_INVALID = -1, NVSHMEMX_PE_ANY = 32768, NVSHMEMX_PE_ALL = NVSHMEMX_PE_ANY };
enum nvshmemx_status {
    NVSHMEMX_SUCCESS, NVSHMEMX_ERROR_INVALID_VALUE, NVSHMEMX_ERROR_OUT_OF_MEMORY,
    NVSHMEMX_ERROR_NOT_SUPPORTED, NVSHMEMX_ERROR_SYMMETRY, NVSHMEMX_ERROR_GPU_NOT_SELECTED,
    NVSHMEMX_ERROR_COLLECTIVE_LAUNCH_FAILED, NVSHMEMX_ERROR_INTERNAL };
enum {
    NVSHMEMX_INIT_THREAD_PES = 1, NVSHMEMX_INIT_WITH_MPI_COMM = 2, NVSHMEMX_INIT_WITH_SHMEM = 4,
    NVSHMEMX_INIT_WITH_UNIQUEID = 8 };
struct nvshmemx_uniqueid_t { int version; char internal[124]; };
struct nvshmemx_uniqueid_args_t { int version; nvshmemx_uniqueid_t* id; int myrank, nranks; };
struct nvshmemx_init_args_t {
    int version; nvshmemx_uniqueid_args_t uid_args; int cuda_device_id; char content[92]; };
struct nvshmemx_init_attr_t { int version; void* mpi_comm; nvshmemx_init_args_t args; };
struct nvshmem_team_config_t {
    int version, num_contexts; nvshmemx_team_uniqueid_t uniqueid; char padding[48]; };
struct nvshmemx_region_attrs_t { uint32_t hints; char reserved[60]; };
struct nvshmemx_collective_launch_attr_t { cudaLaunchConfig_t cuda_config; };

#define API_ __host__ __device__
#define TEAM_ nvshmem_team_t
#define QP_ nvshmemx_qp_handle_t
#define SIGNAL_ uint64_t*, uint64_t, int

#define BIT_ATOMIC_TYPES_(F) F(uint, unsigned) F(int32, int32_t) F(uint32, uint32_t) \
    F(ulong, unsigned long) F(ulonglong, unsigned long long) F(int64, int64_t) F(uint64, uint64_t)
#define SIGNED_TYPES_(F) F(int, int) F(long, long) F(longlong, long long)
#define INTEGER_TYPES_(F) BIT_ATOMIC_TYPES_(F) SIGNED_TYPES_(F) F(size, size_t) F(ptrdiff, ptrdiff_t)
#define REAL_TYPES_(F) F(half, half) F(float, float) F(double, double)
#define BIT_REDUCE_TYPES_(F) BIT_ATOMIC_TYPES_(F) F(size, size_t) F(uchar, unsigned char) \
    F(int8, int8_t) F(uint8, uint8_t) F(ushort, unsigned short) F(int16, int16_t) F(uint16, uint16_t)
#define ORDERED_TYPES_(F) BIT_REDUCE_TYPES_(F) SIGNED_TYPES_(F) REAL_TYPES_(F) F(char, char) \
    F(schar, signed char) F(short, short) F(bfloat16, __nv_bfloat16)

// One function of result R, in several scopes.
#define GROUPS_(R, N, ...) API_ R nvshmemx_##N##_warp(__VA_ARGS__); \
    API_ R nvshmemx_##N##_block(__VA_ARGS__);
#define STREAM_(R, N, ...) API_ R nvshmem_##N(__VA_ARGS__); \
    API_ R nvshmemx_##N##_on_stream(__VA_ARGS__, cudaStream_t);
#define ANYWHERE_(R, N, ...) STREAM_(R, N, __VA_ARGS__) GROUPS_(R, N, __VA_ARGS__)
#define BARE_(N) API_ void nvshmemx_##N##_on_stream(cudaStream_t); GROUPS_(void, N, void)
#define QUEUED_(N, ...) API_ void nvshmemx_qp_##N(__VA_ARGS__); GROUPS_(void, qp_##N, __VA_ARGS__)

#define SIZED_COPY_(N, ...) ANYWHERE_(void, N, void*, const void*, size_t, __VA_ARGS__) \
    ANYWHERE_(void, N##_nbi, void*, const void*, size_t, __VA_ARGS__)
#define TYPED_COPY_(N, T, ...) ANYWHERE_(void, N, T*, const T*, size_t, __VA_ARGS__) \
    ANYWHERE_(void, N##_nbi, T*, const T*, size_t, __VA_ARGS__) \
    QUEUED_(N, T*, const T*, size_t, __VA_ARGS__, QP_) \
    QUEUED_(N##_nbi, T*, const T*, size_t, __VA_ARGS__, QP_)
#define STRIDED_(N, T) ANYWHERE_(void, N, T*, const T*, ptrdiff_t, ptrdiff_t, size_t, int)
#define COLLECTIVE_(N, T) ANYWHERE_(int, N, TEAM_, T*, const T*, size_t)
#define SIZED_(S) SIZED_COPY_(put##S, int) SIZED_COPY_(get##S, int) \
    SIZED_COPY_(put##S##_signal, SIGNAL_, int)
#define BITS_(S) SIZED_(S) STRIDED_(iput##S, void) STRIDED_(iget##S, void)
#define TYPED_(N, T) TYPED_COPY_(N##_put, T, int) TYPED_COPY_(N##_get, T, int) \
    TYPED_COPY_(N##_put_signal, T, SIGNAL_, int) STRIDED_(N##_iput, T) STRIDED_(N##_iget, T) \
    STREAM_(void, N##_p, T*, T, int) STREAM_(T, N##_g, const T*, int) \
    API_ void nvshmemx_qp_##N##_p(T*, T, int, QP_); API_ T nvshmemx_qp_##N##_g(const T*, int, QP_); \
    COLLECTIVE_(N##_alltoall, T) COLLECTIVE_(N##_fcollect, T) \
    ANYWHERE_(int, N##_broadcast, TEAM_, T*, const T*, size_t, int)
#define REDUCE_(N, T) COLLECTIVE_(N##_reduce, T) COLLECTIVE_(N##_reducescatter, T)
#define ORDERED_REDUCE_(N, T) REDUCE_(N##_sum, T) REDUCE_(N##_prod, T) REDUCE_(N##_min, T) \
    REDUCE_(N##_max, T)
#define BIT_REDUCE_(N, T) REDUCE_(N##_and, T) REDUCE_(N##_or, T) REDUCE_(N##_xor, T)

#define UPDATE_(PREFIX, OP, T, ...) API_ void PREFIX##_atomic##OP(T*, __VA_ARGS__); \
    API_ T PREFIX##_atomic_fetch##OP(T*, __VA_ARGS__);
#define SWAP_(N, T) API_ T nvshmem_##N##_atomic_fetch(const T*, int); \
    API_ void nvshmem_##N##_atomic_set(T*, T, int); API_ T nvshmem_##N##_atomic_swap(T*, T, int);
#define INTEGER_ATOMIC_(N, T) UPDATE_(nvshmem_##N, _inc, T, int) \
    UPDATE_(nvshmem_##N, _add, T, T, int) API_ T nvshmem_##N##_atomic_compare_swap(T*, T, T, int);
#define REAL_ATOMIC_(N, T) UPDATE_(nvshmemx_##N, _add, T, T, int)
#define BIT_ATOMIC_(N, T) UPDATE_(nvshmem_##N, _and, T, T, int) \
    UPDATE_(nvshmem_##N, _or, T, T, int) UPDATE_(nvshmem_##N, _xor, T, T, int)

#define MANY_(N, T, V, SUFFIX) \
    API_ size_t nvshmem_##N##_any##SUFFIX(T*, size_t, const int*, int, V); \
    API_ size_t nvshmem_##N##_some##SUFFIX(T*, size_t, size_t*, const int*, int, V);
#define WAIT_(N, T) STREAM_(void, N##_wait_until, T*, int, T) \
    STREAM_(void, N##_wait_until_all, T*, size_t, const int*, int, T) \
    STREAM_(void, N##_wait_until_all_vector, T*, size_t, const int*, int, T*) \
    MANY_(N##_wait_until, T, T, ) MANY_(N##_wait_until, T, T*, _vector) \
    API_ int nvshmem_##N##_test(T*, int, T); \
    API_ int nvshmem_##N##_test_all(T*, size_t, const int*, int, T); \
    API_ int nvshmem_##N##_test_all_vector(T*, size_t, const int*, int, T*); \
    MANY_(N##_test, T, T, ) MANY_(N##_test, T, T*, _vector)

extern "C" {
ORDERED_TYPES_(TYPED_) TYPED_(ptrdiff, ptrdiff_t)
BITS_(8) BITS_(16) BITS_(32) BITS_(64) BITS_(128) SIZED_(mem)
ORDERED_TYPES_(ORDERED_REDUCE_) BIT_REDUCE_TYPES_(BIT_REDUCE_)
INTEGER_TYPES_(INTEGER_ATOMIC_) INTEGER_TYPES_(SWAP_) REAL_TYPES_(SWAP_) REAL_TYPES_(REAL_ATOMIC_)
BIT_ATOMIC_TYPES_(BIT_ATOMIC_)
INTEGER_TYPES_(WAIT_) WAIT_(short, short) WAIT_(ushort, unsigned short)

COLLECTIVE_(alltoallmem, void) COLLECTIVE_(fcollectmem, void)
ANYWHERE_(int, broadcastmem, TEAM_, void*, const void*, size_t, int)
API_ int nvshmemx_double2_maxloc_reduce_block(TEAM_, double2*, const double2*, size_t);
ANYWHERE_(int, barrier, TEAM_) ANYWHERE_(int, team_sync, TEAM_)
API_ int nvshmemx_barrier_warpgroup(TEAM_);
API_ void nvshmem_barrier_all(); BARE_(barrier_all)
API_ void nvshmem_sync_all(); BARE_(sync_all)
API_ void nvshmem_quiet(); BARE_(quiet)
API_ void nvshmemx_flush(); BARE_(flush)
API_ void nvshmem_fence(); GROUPS_(void, fence, void)
QUEUED_(quiet, int, QP_*, int) QUEUED_(fence, int, QP_*, int)

API_ void nvshmemx_signal_op(SIGNAL_, int);
API_ void nvshmemx_signal_op_on_stream(SIGNAL_, int, cudaStream_t);
API_ void nvshmemx_qp_signal_op(SIGNAL_, int, QP_);
API_ uint64_t nvshmem_signal_fetch(uint64_t*);
API_ uint64_t nvshmem_signal_wait_until(uint64_t*, int, uint64_t);
API_ void nvshmemx_signal_wait_until_on_stream(uint64_t*, int, uint64_t, cudaStream_t);
API_ void nvshmemx_signal_counted_reset(uint64_t*);
API_ uint64_t nvshmemx_signal_counted_load(const uint64_t*);
API_ void nvshmemx_signal_counted_wait_until(const uint64_t*, uint64_t);
API_ int nvshmemx_putmem_signal_counted_nbi_block(void*, const void*, size_t, uint64_t*, int);
// As releases before 3.8 spell put16.
GROUPS_(void, put6_signal, void*, const void*, size_t, SIGNAL_, int)
GROUPS_(void, put6_signal_nbi, void*, const void*, size_t, SIGNAL_, int)

API_ int nvshmemx_ask_smem(nvshmemx_smem_amount_t);
API_ void nvshmemx_give_smem(void*, size_t);
API_ void nvshmemx_release_smem();
API_ int nvshmemx_region_start(nvshmemx_region_handle_t*, const nvshmemx_region_attrs_t*);
API_ int nvshmemx_region_start_block(nvshmemx_region_handle_t*, const nvshmemx_region_attrs_t*);
API_ int nvshmemx_region_stop(nvshmemx_region_handle_t);
API_ int nvshmemx_region_stop_block(nvshmemx_region_handle_t);
API_ int nvshmemx_region_is_active(uint32_t, int*);

API_ int nvshmem_my_pe();
API_ int nvshmem_n_pes();
API_ void* nvshmem_ptr(const void*, int);
API_ void* nvshmemx_mc_ptr(TEAM_, const void*);
API_ void nvshmem_global_exit(int);
API_ void nvshmem_info_get_version(int*, int*);
API_ void nvshmem_info_get_name(char*);
API_ void nvshmemx_vendor_get_version_info(int*, int*, int*);
API_ const char* nvshmemx_status_string(int);

API_ int nvshmem_team_my_pe(TEAM_);
API_ int nvshmem_team_n_pes(TEAM_);
API_ int nvshmem_team_translate_pe(TEAM_, int, TEAM_);
API_ void nvshmem_team_get_config(TEAM_, nvshmem_team_config_t*);
API_ int nvshmem_team_split_strided(TEAM_, int, int, int, const nvshmem_team_config_t*, long, TEAM_*);
API_ int nvshmem_team_split_2d(TEAM_, int, const nvshmem_team_config_t*, long, TEAM_*,
                               const nvshmem_team_config_t*, long, TEAM_*);
API_ void nvshmem_team_destroy(TEAM_);
API_ int nvshmemx_team_get_uniqueid(nvshmemx_team_uniqueid_t*);
API_ int nvshmemx_team_init(TEAM_*, nvshmem_team_config_t*, long, int, int);

API_ void nvshmem_init();
API_ int nvshmem_init_thread(int, int*);
API_ void nvshmem_query_thread(int*);
API_ void nvshmem_finalize();
API_ int nvshmemx_init_status();
API_ int nvshmemx_init_attr(unsigned, nvshmemx_init_attr_t*);
API_ int nvshmemx_hostlib_init_attr(unsigned, nvshmemx_init_attr_t*);
API_ void nvshmemx_hostlib_finalize();
API_ int nvshmemx_get_uniqueid(nvshmemx_uniqueid_t*);
API_ int nvshmemx_set_attr_uniqueid_args(int, int, const nvshmemx_uniqueid_t*, nvshmemx_init_attr_t*);
API_ int nvshmemx_set_attr_mpi_comm_args(void*, nvshmemx_init_attr_t*);
API_ int nvshmemx_cumodule_init(CUmodule);
API_ int nvshmemx_cumodule_finalize(CUmodule);
API_ int nvshmemx_culibrary_init(void*);
API_ int nvshmemx_culibrary_finalize(void*);
API_ int nvshmemx_qp_create(int, QP_**);

API_ void* nvshmem_malloc(size_t);
API_ void* nvshmem_calloc(size_t, size_t);
API_ void* nvshmem_align(size_t, size_t);
API_ void nvshmem_free(void*);
API_ int nvshmemx_buffer_register(void*, size_t);
API_ int nvshmemx_buffer_unregister(void*);
API_ void nvshmemx_buffer_unregister_all();
API_ void* nvshmemx_buffer_register_symmetric(void*, size_t, int);
API_ void* nvshmemx_buffer_register_symmetric_at_preferred_address(void*, size_t, void*, int);
API_ int nvshmemx_buffer_unregister_symmetric(void*, size_t);

API_ int nvshmemx_collective_launch(const void*, dim3, dim3, void**, size_t, cudaStream_t);
API_ int nvshmemx_collective_launch_attr(const nvshmemx_collective_launch_attr_t*, const void*, void**);
API_ int nvshmemx_collective_launch_query_gridsize(const void*, dim3, void**, size_t, int*);
}

template <int V> struct ConstInt {
    static constexpr int value = V;
    API_ constexpr operator int() const { return V; }
};

namespace nvshmemx {
// In place of cuda::std::tuple, to and from which it converts. Only its type matters.
template <class... Ts> struct shape {
    template <class... Us> API_ constexpr shape(const Us&...) {}
    template <template <class...> class Tuple> API_ operator Tuple<Ts...>() const;
};
template <class... Ts> using stride = shape<Ts...>;
template <class... Ts> API_ constexpr shape<Ts...> make_shape(const Ts&...) { return {}; }
template <class... Ts> API_ constexpr shape<Ts...> make_stride(const Ts&...) { return {}; }
template <class Shape, class Stride> struct Layout {
    API_ constexpr Layout(const Shape& = {}, const Stride& = {}) {}
    API_ constexpr Shape shape() const { return {}; }
    API_ constexpr Stride stride() const { return {}; }
};
template <class Shape, class Stride>
API_ constexpr Layout<Shape, Stride> make_layout(const Shape&, const Stride&) { return {}; }
template <class T, class L> struct Tensor {
    using value_type = T;
    using layout_type = L;
    T* _data;
    const L _layout;
    API_ constexpr Tensor(T* data, L layout) : _data(data), _layout(layout) {}
    API_ constexpr Tensor(L layout) : _data(nullptr), _layout(layout) {}
    API_ T* data() { return _data; }
    API_ constexpr L layout() const { return _layout; }
    API_ constexpr auto shape() const { return _layout.shape(); }
    API_ constexpr auto stride() const { return _layout.stride(); }
};
enum tile_coll_algo_t {
    NVLS_ONE_SHOT_PUSH_NBI, NVLS_ONE_SHOT_PULL_NBI, NVLS_TWO_SHOT_PUSH_NBI, NVLS_TWO_SHOT_PULL_NBI };
enum tile_algo_t { PEER_PUSH_NBI = 0, PEER_PULL_NBI = 0, REMOTE_PUSH_NBI = 1, REMOTE_PULL_NBI = 1 };

#define TILE_(ALGORITHM) template <class Src, class Dst, class At, ALGORITHM> API_ int
#define TILE_ALL_(N) TILE_(tile_coll_algo_t) N(TEAM_, Src, Dst, At, At, uint64_t);
#define TILE_ROOTED_(N) TILE_(tile_coll_algo_t) N(TEAM_, Src, Dst, At, At, int, uint64_t);
// 3.4 has _allreduce.
#define TILE_REDUCE_(OP, S) TILE_ALL_(tile_##OP##_reduce##S) TILE_ROOTED_(tile_##OP##_reduce##S) \
    TILE_ROOTED_(tile_##OP##_rooted_reduce##S) TILE_ALL_(tile_##OP##_allreduce##S) \
    TILE_ROOTED_(tile_##OP##_allreduce##S)
#define TILES_(S) TILE_(tile_algo_t) tile_put##S(Src, Dst, At, At, int, uint64_t); \
    TILE_(tile_algo_t) tile_get##S(Src, Dst, At, At, int, uint64_t); \
    TILE_ALL_(tile_allgather##S) TILE_ALL_(tile_broadcast##S) \
    TILE_REDUCE_(sum, S) TILE_REDUCE_(min, S) TILE_REDUCE_(max, S) \
    template <tile_coll_algo_t> API_ int tile_collective_wait##S(TEAM_, uint64_t);
TILES_() TILES_(_warp) TILES_(_warpgroup) TILES_(_block)

enum class threadgroup { thread, warp, block };
namespace addressing { struct Pointer {}; struct CFT {}; struct Auto {}; }
namespace transport_policy { struct Auto {}; struct SM {}; struct TMA {}; struct CE {}; struct Network {}; }
namespace memory_space {
enum class source { shared, global, generic };
enum class dest { shared, global, generic };
}
}

#define ROUTE_ class Addressing, class Policy, nvshmemx::threadgroup Scope
#define SPACE_(SIDE, DEFAULT) nvshmemx::memory_space::SIDE = nvshmemx::memory_space::SIDE::DEFAULT
#define ROUTED_(N, FROM, TO, ...) template <class T, ROUTE_, SPACE_(source, FROM), SPACE_(dest, TO)> \
    API_ int nvshmemx_##N(T*, const T*, size_t, __VA_ARGS__);
ROUTED_(put, generic, global, int) ROUTED_(put_nbi, generic, global, int)
ROUTED_(get, global, generic, int) ROUTED_(get_nbi, global, generic, int)
ROUTED_(put_signal, generic, global, SIGNAL_, int) ROUTED_(put_signal_nbi, generic, global, SIGNAL_, int)
template <ROUTE_> API_ int nvshmemx_signal_op(SIGNAL_, int);
template <ROUTE_> API_ int nvshmemx_quiet();
template <ROUTE_> API_ int nvshmemx_flush();
template <ROUTE_> API_ int nvshmemx_fence();
template <ROUTE_, SPACE_(source, generic)>
API_ int nvshmemx_rma_capability(const void*, const void*, size_t, int);
template <ROUTE_, nvshmemx::memory_space::dest>
API_ int nvshmemx_rma_capability(const void*, const void*, size_t, int);

#undef API_
#undef TEAM_
#undef QP_
#undef SIGNAL_
#undef BIT_ATOMIC_TYPES_
#undef SIGNED_TYPES_
#undef INTEGER_TYPES_
#undef REAL_TYPES_
#undef BIT_REDUCE_TYPES_
#undef ORDERED_TYPES_
#undef GROUPS_
#undef STREAM_
#undef ANYWHERE_
#undef BARE_
#undef QUEUED_
#undef SIZED_COPY_
#undef TYPED_COPY_
#undef STRIDED_
#undef COLLECTIVE_
#undef SIZED_
#undef BITS_
#undef TYPED_
#undef REDUCE_
#undef ORDERED_REDUCE_
#undef BIT_REDUCE_
#undef UPDATE_
#undef SWAP_
#undef INTEGER_ATOMIC_
#undef REAL_ATOMIC_
#undef BIT_ATOMIC_
#undef MANY_
#undef WAIT_
#undef TILE_
#undef TILE_ALL_
#undef TILE_ROOTED_
#undef TILE_REDUCE_
#undef TILES_
#undef ROUTE_
#undef SPACE_
#undef ROUTED_
