// Stands at the top of the instrumented copy of the user's file, after SHMEMTUNE_PROBE_SITES. It
// prints each kind of event once, adds no barrier and no shared memory, and is never timed.
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#define SHMEMTUNE_PROBE_LINE(text) "shmemtune-probe/1 " text "\n"

namespace shmemtune_probe {

template <typename... Rest>
static __device__ void copy_out(void* to, unsigned from, Rest... rest);
template <typename... Rest>
static __device__ void copy_in(void* to, const void* from, Rest... rest);

}  // namespace shmemtune_probe

// NVSHMEM issues every cp.async.bulk of a put or get through two functions of its headers. Their
// definitions, whose first parameter starts with `void`, are renamed, and their callers come here.
#define SHMEMTUNE_PROBE_IS_void ~, defined,
#define SHMEMTUNE_PROBE_SECOND(first, second, ...) second
#define SHMEMTUNE_PROBE_USE(...) SHMEMTUNE_PROBE_SECOND(__VA_ARGS__, called, ~)
#define SHMEMTUNE_PROBE_JOIN(name, use) name##use
#define SHMEMTUNE_PROBE_NAME(name, use) SHMEMTUNE_PROBE_JOIN(name, use)
#define shmemtune_out_called shmemtune_probe::copy_out
#define shmemtune_in_called shmemtune_probe::copy_in
#define nvshmemi_tma_bulk_shared_to_global(to, ...)                                     \
    SHMEMTUNE_PROBE_NAME(shmemtune_out_, SHMEMTUNE_PROBE_USE(SHMEMTUNE_PROBE_IS_##to))( \
        to, __VA_ARGS__)
#define nvshmemi_tma_bulk_global_to_shared(to, ...)                                       \
    SHMEMTUNE_PROBE_NAME(shmemtune_in_, SHMEMTUNE_PROBE_USE(SHMEMTUNE_PROBE_IS_##to))(to, \
                                                                                      __VA_ARGS__)

// Where one of these is not inlined, the linker could take another file's copy, which is unwatched.
#define nvshmemi_memcpy_tma_global_global_block shmemtune_staged_by_block
#define nvshmemi_memcpy_tma_global_global_single shmemtune_staged_by_one
#define nvshmemi_memcpy_tma_global_global shmemtune_staged
#define nvshmemi_memcpy_tma_global_shared shmemtune_to_shared
#define nvshmemi_memcpy_tma_shared_global shmemtune_from_shared

#include <nvshmem.h>
#include <nvshmemx.h>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && \
    NVSHMEM_VENDOR_MAJOR_VERSION * 100 + NVSHMEM_VENDOR_MINOR_VERSION >= 307
#define SHMEMTUNE_PROBE_HAS_TMA
#endif

namespace shmemtune_probe {

struct Site {
    int function;
    const char* file;
    int line;
};

constexpr Site sites[] = {SHMEMTUNE_PROBE_SITES};
constexpr int site_count = sizeof sites / sizeof *sites;
// The last of the sites stands for the kernel itself, and for calls that are not listed.
constexpr int no_site = site_count - 1;

__host__ __device__ constexpr bool ends_with(const char* text, const char* end) {
    int text_length = 0, end_length = 0;
    while (text[text_length] != 0) ++text_length;
    while (end[end_length] != 0) ++end_length;
    while (end_length > 0 && text_length > 0 && text[text_length - 1] == end[end_length - 1])
        --text_length, --end_length;
    return end_length == 0;
}

// The nearest, since preprocessors differ on the line of a macro that spans several, and a build
// may rename the file.
__host__ __device__ constexpr int site_at(int function, const char* file, int line) {
    const Site all[] = {SHMEMTUNE_PROBE_SITES};
    int best = no_site, best_distance = 1 << 30;
    for (int i = 0; i < no_site; ++i) {
        const int distance = (all[i].line > line ? all[i].line - line : line - all[i].line) +
                             (ends_with(file, all[i].file) ? 0 : 1 << 24);
        if (all[i].function == function && distance < best_distance)
            best = i, best_distance = distance;
    }
    return best;
}

static const char* policy_variable() {
    const char* value = std::getenv("NVSHMEM_TMA_POLICY");
    return value == nullptr ? "unset" : value;
}

// On both streams, so that a command that drops one can be told from a stale program.
[[maybe_unused]] static const int announced = [] {
    std::fprintf(stderr, SHMEMTUNE_PROBE_LINE("start stream=err policy=%s"), policy_variable());
    std::printf(SHMEMTUNE_PROBE_LINE("start stream=out policy=%s"), policy_variable());
    return std::fflush(stdout);
}();

[[maybe_unused]] static inline void introduce_pe() {
    static bool introduced = false;
    if (introduced || nvshmemx_init_status() < NVSHMEM_STATUS_IS_INITIALIZED) return;
    introduced = true;
    int device = 0;
    cudaDeviceProp gpu{};
    if (cudaGetDevice(&device) != cudaSuccess ||
        cudaGetDeviceProperties(&gpu, device) != cudaSuccess)
        return;
    char host[256] = "", uuid[33] = "";
    if (std::FILE* file = std::fopen("/proc/sys/kernel/hostname", "r")) {
        if (std::fscanf(file, "%255s", host) != 1) host[0] = 0;
        std::fclose(file);
    }
    for (int i = 0; i < 16; ++i) std::snprintf(uuid + 2 * i, 3, "%02x", gpu.uuid.bytes[i] & 0xff);
    for (char& c : gpu.name) c = c == ' ' ? '_' : c;
    std::printf(SHMEMTUNE_PROBE_LINE("pe pe=%d pes=%d host=%s gpu=%s model=%s sm=%d policy=%s"),
                nvshmem_my_pe(), nvshmem_n_pes(), host, uuid, gpu.name, gpu.major * 10 + gpu.minor,
                policy_variable());
    std::fflush(stdout);
}

template <typename Result>
static inline Result introduced(Result result) {
    introduce_pe();
    return result;
}

constexpr unsigned grid_slots = 1024, thread_slots = 1 << 20;
[[maybe_unused]] static __device__ volatile unsigned long long watched_grids[grid_slots];
[[maybe_unused]] static __device__ volatile unsigned long long calls_in_progress[thread_slots];
[[maybe_unused]] static __device__ unsigned events_seen[site_count];

#ifdef __CUDA_ARCH__

// clang-format off
enum Event { entered, gave, gave_too_little, copied_out, copied_in, held_for_self, held_for_peer,
             unregistered, unmapped, misaligned, odd_size, few_threads, no_room };
// clang-format on

static __device__ inline bool is_first(int site, Event event) {
    const unsigned bit = 1U << event;
    return (*static_cast<volatile unsigned*>(events_seen + site) & bit) == 0 &&
           (atomicOr(events_seen + site, bit) & bit) == 0;
}

static __device__ inline unsigned long long grid_key() {
    unsigned long long id;
    asm("mov.u64 %0, %%gridid;" : "=l"(id));
    return id + 1;
}

static __device__ inline bool is_watched() {
    return watched_grids[grid_key() % grid_slots] == grid_key();
}

static __device__ inline unsigned cta_threads() {
    return blockDim.x * blockDim.y * blockDim.z;
}

static __device__ inline unsigned long long cta_index() {
    return blockIdx.x + gridDim.x * (blockIdx.y + 1ULL * gridDim.y * blockIdx.z);
}

// Threads can share a slot, so it holds its owner's key above the site.
static __device__ inline unsigned long long thread_key() {
    const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    return (grid_key() * 0x9e3779b97f4aULL + cta_index() * cta_threads() + thread) << 16 >> 16;
}

[[maybe_unused]] static __device__ inline void set_site(int site) {
    calls_in_progress[thread_key() % thread_slots] = thread_key() << 16 | site;
}

[[maybe_unused]] static __device__ __noinline__ void note_copy(Event event) {
    if (!is_watched()) return;
    const unsigned long long slot = calls_in_progress[thread_key() % thread_slots];
    const int site = slot >> 16 == thread_key() ? static_cast<int>(slot & 0xffff) : no_site;
    if (!is_first(site, event)) return;
    printf(SHMEMTUNE_PROBE_LINE("copy pe=%d site=%d way=%s"), nvshmem_my_pe(), site,
           event == copied_out ? "out" : "in");
}

template <typename... Rest>
static __device__ void copy_out(void* to, unsigned from, Rest... rest) {
#ifdef SHMEMTUNE_PROBE_HAS_TMA
    shmemtune_out_defined(to, from, rest...);
    note_copy(copied_out);
#endif
}

template <typename... Rest>
static __device__ void copy_in(void* to, const void* from, Rest... rest) {
#ifdef SHMEMTUNE_PROBE_HAS_TMA
    shmemtune_in_defined(to, from, rest...);
    note_copy(copied_in);
#endif
}

static __device__ __noinline__ void note_entry() {
    watched_grids[grid_key() % grid_slots] = grid_key();
    if (!is_first(no_site, entered)) return;
#ifdef SHMEMTUNE_PROBE_HAS_TMA
    const char* tma = nvshmemi_device_state_d.tma_policy == NVSHMEMX_TMA_DISABLE ? "off" : "on";
#else
    const char* tma = "absent";
#endif
    printf(SHMEMTUNE_PROBE_LINE("kernel pe=%d sm=%d nvshmem=%d.%d.%d tma=%s"), nvshmem_my_pe(),
           __CUDA_ARCH__ / 10, NVSHMEM_VENDOR_MAJOR_VERSION, NVSHMEM_VENDOR_MINOR_VERSION,
           NVSHMEM_VENDOR_PATCH_VERSION, tma);
}

#ifdef SHMEMTUNE_PROBE_HAS_TMA

static __device__ __noinline__ void note_gift(size_t bytes) {
    const int least = nvshmemx_ask_smem(NVSHMEMX_SMEM_BARRIERS_ONLY);
    if (!is_watched() || !is_first(no_site, bytes < size_t(least) ? gave_too_little : gave)) return;
    printf(SHMEMTUNE_PROBE_LINE("give pe=%d bytes=%llu reserved=%d"), nvshmem_my_pe(),
           static_cast<unsigned long long>(bytes), least);
}

// Never inlined, since a kernel that grows may no longer fit its launch.
static __device__ __noinline__ void begin_call(int site, bool gets, bool by_block, const void* to,
                                               const void* from, size_t bytes, int peer) {
    if (!is_watched() || bytes == 0) return;
    set_site(site);
    const auto to_offset = static_cast<int>(reinterpret_cast<uintptr_t>(to) % 16);
    const auto from_offset = static_cast<int>(reinterpret_cast<uintptr_t>(from) % 16);
    const bool is_staged = !__isShared(gets ? to : from);
    const bool is_registered = nvshmemi_tma_smem_registered();
    const auto report = [&](bool happened, Event event, const char* gate) {
        if (happened && is_first(site, event)) {
            printf(SHMEMTUNE_PROBE_LINE("call pe=%d site=%d gate=%s peer=%d bytes=%llu to=%d "
                                        "from=%d threads=%u cta=%llu"),
                   nvshmem_my_pe(), site, gate, peer, static_cast<unsigned long long>(bytes),
                   to_offset, from_offset, cta_threads(), cta_index());
        }
        return happened;
    };
    bool fails = report(!is_registered, unregistered, "registration");
    fails |= report(nvshmem_ptr(gets ? from : to, peer) == nullptr, unmapped, "peer");
    fails |= report(to_offset != 0 || from_offset != 0, misaligned, "alignment");
    fails |= report(bytes % 16 != 0 || (!is_staged && bytes > UINT32_MAX), odd_size, "size");
    fails |= report(is_staged && by_block && cta_threads() < 64, few_threads, "threads");
    fails |= report(is_registered && (is_staged || gets) &&
                        nvshmemi_smem_data_buf_size(is_staged && by_block ? 2 : 1) == 0,
                    no_room, "donation");
    report(!fails, peer == nvshmem_my_pe() ? held_for_self : held_for_peer, "none");
}

// The wrappers are also for the host, whose functions are parsed in this pass too.
struct Call {
    __host__ __device__ Call(int site, bool gets, bool by_block, const void* to, const void* from,
                             size_t bytes, int peer) {
        begin_call(site, gets, by_block, to, from, bytes, peer);
    }
    __host__ __device__ ~Call() {
        if (is_watched()) set_site(no_site);
    }
};

[[maybe_unused]] static __host__ __device__ inline void give(void* memory, size_t bytes) {
    note_gift(bytes);
    nvshmemx_give_smem(memory, bytes);
}

template <int index, typename First, typename... Rest>
static __host__ __device__ int peer_among(First first, Rest... rest) {
    if constexpr (index == 0)
        return first;
    else
        return peer_among<index - 1>(rest...);
}

#define SHMEMTUNE_PROBE_WRAP(name, gets, by_block, element_bytes, peer)                            \
    template <int site, typename To, typename From, typename... Rest>                              \
    static __host__ __device__ void watched_##name(To to, From from, size_t count, Rest... rest) { \
        const Call call(site, gets, by_block, to, from, count* element_bytes,                      \
                        peer_among<peer - 3>(rest...));                                            \
        name(to, from, count, rest...);                                                            \
    }

// A 3.9 route is followed by its template arguments, so its name becomes a member template's.
#define SHMEMTUNE_PROBE_WRAP_ROUTE(name, gets, peer)                                               \
    template <int site>                                                                            \
    struct watched_##name {                                                                        \
        template <typename Type, typename Addressing, typename Policy, auto scope, auto... spaces, \
                  typename... Rest>                                                                \
        static __device__ int call(Type* to, const Type* from, size_t count, Rest... rest) {       \
            const Call watch(site, gets, scope == decltype(scope)::block, to, from,                \
                             count * sizeof(Type), peer_among<peer - 3>(rest...));                 \
            return name<Type, Addressing, Policy, scope, spaces...>(to, from, count, rest...);     \
        }                                                                                          \
    };

#define nvshmemx_give_smem(...) shmemtune_probe::give(__VA_ARGS__)

#endif  // SHMEMTUNE_PROBE_HAS_TMA

#else  // The host's pass. Every PE allocates, and a patched launch sets an attribute.

#define nvshmem_malloc(...) shmemtune_probe::introduced(nvshmem_malloc(__VA_ARGS__))
#define nvshmem_calloc(...) shmemtune_probe::introduced(nvshmem_calloc(__VA_ARGS__))
#define nvshmem_align(...) shmemtune_probe::introduced(nvshmem_align(__VA_ARGS__))
#define cudaFuncSetAttribute(...) shmemtune_probe::introduced(cudaFuncSetAttribute(__VA_ARGS__))

#endif

static __host__ __device__ inline void enter_kernel() {
#ifdef __CUDA_ARCH__
    note_entry();
#endif
}

}  // namespace shmemtune_probe
