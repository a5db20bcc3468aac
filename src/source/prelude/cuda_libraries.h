// Cooperative groups and libcu++, in terms of the built-in variables and the intrinsics.
// clang-format off
#pragma once
void __prelude_grid_sync(), __prelude_proxy_fence(), __prelude_other_sync();
bool __prelude_elect();
unsigned __prelude_varying(), __prelude_cluster_size(unsigned);

namespace cooperative_groups {
struct thread_block {
    static unsigned thread_rank() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned size() { return num_threads(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
    static void sync() { __syncthreads(); }
};
struct grid_group {
    static unsigned long long block_rank() {
        return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static unsigned long long thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    static unsigned long long num_blocks() { return gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
    static unsigned long long size() { return num_threads(); }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
    static bool is_valid() { return true; }
    static void sync() { __prelude_grid_sync(); }
};
template <unsigned Size, class Parent = void> struct thread_block_tile {
    using Whole = std::conditional_t<std::is_void_v<Parent>, thread_block, Parent>;
    thread_block_tile() = default;
    template <class Other> thread_block_tile(const thread_block_tile<Size, Other>&) {}
    static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
    static unsigned meta_group_rank() {
        return Whole::thread_rank() / Size;
    }
    static unsigned meta_group_size() { return Whole::size() / Size; }
    static constexpr unsigned num_threads() { return Size; }
    static constexpr unsigned size() { return Size; }
    static void sync() {
        if constexpr (Size == 32) __syncwarp();
        else if constexpr (Size > 32) __barrier_sync_count(1, Size);
        else __syncwarp(__prelude_varying());
    }
    template <class T> static T shfl(T x, int lane) { return __shfl_sync(~0u, x, lane, Size); }
    template <class T> static T shfl_up(T x, int by) { return __shfl_up_sync(~0u, x, by); }
    template <class T> static T shfl_down(T x, int by) { return __shfl_down_sync(~0u, x, by); }
    template <class T> static T shfl_xor(T x, int by) { return __shfl_xor_sync(~0u, x, by); }
    static unsigned ballot(int x) {
        if constexpr (Size == 32) return __ballot_sync(~0u, x); else return __prelude_varying();
    }
    static int any(int x) { return ballot(x) != 0; }
    static int all(int x) { return ballot(!x) == 0; }
};
// Its members are not known before it runs.
struct thread_group {
    template <class Group> thread_group(const Group&) {}
    static unsigned thread_rank() { return __prelude_varying(); }
    static unsigned num_threads() { return __prelude_varying(); }
    static unsigned size() { return __prelude_varying(); }
    static void sync() { __prelude_other_sync(); }
    template <class T> static T shfl(T x, int lane) { return __shfl_xor_sync(~0u, x, lane); }
};
using coalesced_group = thread_group;
struct cluster_group : thread_group {
    cluster_group() : thread_group(0) {}
    static unsigned block_rank() { return grid_group::block_rank() % num_blocks(); }
    static unsigned num_blocks() { return __prelude_cluster_size(gridDim.x); }
    template <class T> static T* map_shared_rank(T*, int);
};
inline thread_block this_thread_block() { return {}; }
inline grid_group this_grid() { return {}; }
inline cluster_group this_cluster() { return {}; }
inline coalesced_group coalesced_threads() { return 0; }
template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent&) { return {}; }
inline thread_group tiled_partition(const thread_group&, unsigned) { return 0; }
template <class Group> void sync(const Group& group) { group.sync(); }
template <class Group> void wait(const Group& group) { group.sync(); }
template <class Group> void memcpy_async(const Group&, void* to, const void* from, size_t bytes) {
    memcpy(to, from, bytes);
}
template <class Group, class F> void invoke_one(const Group& group, F f) {
    if (group.thread_rank() == 0) f();
}
template <class T> struct plus {};
template <class T> struct less {};
template <class T> struct greater {};
template <class Group, class T, class Op> T reduce(const Group&, T x, Op) {
    if constexpr (std::is_convertible_v<Group, thread_block_tile<32>>) {
        return __reduce_add_sync(~0u, x);
    }
    else return __shfl_xor_sync(~0u, x, 1);
}
}

namespace cuda {
namespace std { using namespace ::std; }
using ::std::memory_order, ::std::memory_order_relaxed, ::std::memory_order_acquire,
    ::std::memory_order_release, ::std::memory_order_acq_rel, ::std::memory_order_seq_cst;
enum thread_scope {
    thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };
inline void atomic_thread_fence(memory_order, thread_scope = thread_scope_system) { __threadfence(); }
#define UPDATE_(name, as) T name(T x, int = 0) const { return as((T*)&value, x); }
#define ATOMIC_(name, Held) template <class T, thread_scope = thread_scope_system> struct name { \
    Held value; \
    name() = default; \
    name(Held initial) : value(initial) {} \
    T load(int = 0) const { return *(volatile T*)&value; } \
    operator T() const { return load(); } \
    void store(T x, int = 0) const { *(T*)&value = x; } \
    bool compare_exchange_strong(T& old, T x, int = 0, int = 0) const { \
        T wanted = old; old = atomicCAS((T*)&value, old, x); return old == wanted; } \
    UPDATE_(fetch_add, atomicAdd) UPDATE_(fetch_sub, atomicSub) UPDATE_(fetch_or, atomicOr) \
    UPDATE_(fetch_and, atomicAnd) UPDATE_(fetch_min, atomicMin) UPDATE_(fetch_max, atomicMax) \
    UPDATE_(exchange, atomicExch) };
ATOMIC_(atomic, T) ATOMIC_(atomic_ref, T&)
#undef ATOMIC_
#undef UPDATE_
template <thread_scope> struct barrier {
    unsigned long long state;
    using arrival_token = unsigned long long;
    friend void init(barrier* self, ptrdiff_t count) { self->state = count; }
    arrival_token arrive() { return __prelude_varying(); }
    void wait(arrival_token) { __prelude_other_sync(); }
    void arrive_and_wait() { __prelude_other_sync(); }
};
namespace ptx {
constexpr int space_shared = 0, space_global = 1, space_cluster = 2;
inline void fence_proxy_async(int = 0) { __prelude_proxy_fence(); }
inline bool elect_sync(unsigned) { return __prelude_elect(); }
inline unsigned get_sreg_laneid() { unsigned lane; asm("mov.u32 %0, %%laneid;" : "=r"(lane)); return lane; }
}
namespace device::experimental {
inline void fence_proxy_async_shared_cta() { __prelude_proxy_fence(); }
}
}
