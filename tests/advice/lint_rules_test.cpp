#include <fstream>

#include "helpers/lint_cases.h"
#include "support/line_reader.h"

namespace shmemtune::test {
namespace {

const std::string one_thread = "k<<<1, 1>>>(dst, src, flag, count, peer);";

const LintCase correctness[] = {
    {"error divergent-group-call",
     "if (tid < 32) [[nvshmemx_int_put_block || nvshmemx_int_put_warp]](dst, src, n, pe); //!"},
    {"error divergent-group-call", R"(if (tid [[% || /]] 32 != 0) return;
        nvshmemx_int_put_warp(dst, src, n, pe); //!)"},
    {"note divergent-group-call",
     "if (*(src + [[tid || 0]]) > 0) nvshmemx_int_put_block(dst, src, 64, pe); //!"},
    {"error byte-count",
     "nvshmemx_int_put_block(dst, src, n * sizeof(int) / [[gridDim.x || 4]], pe); //!"},
    {"note divergent-group-call",
     "if ([[tid + ||]] blockIdx.x * 128 < n) nvshmemx_int_put_block(dst, src, 64, pe); //!"},
    {.expected = "warning divergent-group-call",
     .body = "if ([[tid || blockIdx.x]] == 0) nvshmemx_barrier_all_block(); //!",
     .host = ""},
    {"error divergent-group-argument",
     "nvshmemx_int_put_warp(dst + tid [[|| / 32]], src, n, pe); //!"},
    {"error divergent-group-argument",
     "nvshmemx_int_put_block(dst, src, n, [[tid / 32 || blockIdx.x]]); //!"},
    {"warning divergent-group-argument", R"(
        for (int i = [[tid || blockIdx.x]]; i < n; i += 128)
            nvshmemx_int_put_block(dst + i, src, 64, pe); //!)"},

    {"error byte-count",
     "[[nvshmem_int_put || nvshmem_putmem]](dst, src, n * sizeof(int), pe); //!"},
    {"error byte-count", R"(const size_t bytes = n * sizeof(int);
        nvshmem_put32(dst, src, bytes [[|| / 4]], pe); //!)"},
    {"error byte-count", R"(int row[8];
        nvshmem_int_get(row, src, sizeof row [[|| / sizeof row[0] ]], pe); //!)"},
    {"error byte-count", R"(constexpr int size = sizeof(int4) [[|| / 4]];
        nvshmem_int_put(dst, src, n * size, pe); //!)"},
    {"error byte-count", R"(int size = sizeof(int4) [[|| >> 2]];
        nvshmem_int_put(dst, src, size, pe); //!)"},
    {.expected = "error byte-count",
     .host =
         "nvshmemx_int_put_on_stream(dst, src, count [[* || /]] sizeof(int), peer, stream); //!"},

    {.expected = "warning blocking-in-plain-launch",
     .body = "if (tid == 0) nvshmem_signal_wait_until(flag, NVSHMEM_CMP_EQ, 1);",
     .host = "k<<<[[100000 || 1]], 128>>>(dst, src, flag, count, peer); //!"},
    {.expected = "note blocking-in-plain-launch",
     .body = "nvshmemx_barrier_all_block();",
     .host = R"([[k<<<count, 128>>>(dst, src, flag, count, peer); //!
         || nvshmemx_collective_launch((void*)k, count, 128, nullptr, 0, stream);]])"},

    {"warning nbi-source-rewritten", R"(nvshmemx_int_put_nbi_block(dst, src, 128, pe);
        [[|| nvshmemx_flush_block();]]
        src[tid] = 0; //!)"},
    {"warning nbi-source-rewritten", R"(for (int i = 0; i < n; ++i) {
            int* row = src [[|| + i * 128]];
            row[tid] = i; //!
            __syncthreads();
            nvshmemx_int_put_nbi_block(dst + i * 128, row, 128, pe);
        })"},
    {"warning nbi-source-rewritten", R"(nvshmemx_int_put_nbi_block(dst, src, 128, pe);
        src[tid [[|| + 128]] ] = 0; //!)"},
    {"warning nbi-source-rewritten", R"(for (int i = 0; i < n; ++i) {
            for (int j = tid; j < 1024; j += 128) src[j] += i; //!
            __syncthreads();
            [[|| if (i == n - 1)]] nvshmemx_int_put_nbi_block(dst, src, 1024, pe);
        })"},
    {"warning nbi-result-read-early", R"(nvshmemx_int_get_nbi_block(dst, src, 128, pe);
        [[nvshmem_fence || nvshmem_quiet]]();
        flag[tid] = dst[tid]; //!)"},

    {"warning flag-without-fence", R"(if (tid != 0) return;
        nvshmem_int_put(dst, src, n, pe);
        [[nvshmemx_flush || nvshmem_fence]]();
        nvshmemx_signal_op(flag, 1, NVSHMEM_SIGNAL_SET, pe); //!)"},
    {"warning flag-without-fence", R"(nvshmem_int_put(dst, src, n, pe);
        nvshmem_uint64_p(flag, 1, pe [[|| + 1]]); //!
        nvshmem_uint64_wait_until(flag, NVSHMEM_CMP_EQ, 1);)"},
    {"warning flag-without-fence", R"(if (n > 0) nvshmem_int_put(dst, src, n, pe);
        if (n [[> || <=]] 0) nvshmemx_signal_op(flag, 1, NVSHMEM_SIGNAL_SET, pe); //!)"},
    {"warning flag-without-fence", R"(if (tid == 32) nvshmem_int_put(dst, src, n, pe);
        [[__syncthreads(); ||]]
        if (tid == 0) nvshmemx_signal_op(flag, 1, NVSHMEM_SIGNAL_SET, pe); //!)"},
    {"warning sync-as-completion", R"(nvshmemx_int_put_nbi_block(dst, src, 128, pe);
        [[nvshmemx_sync_all_block || nvshmemx_barrier_all_block]](); //!
        flag[tid] = dst[tid];)"},
    {"note sync-as-completion", R"(nvshmemx_int_put_nbi_block(dst, src, 128, pe);
        nvshmemx_sync_all_block(); [[|| nvshmem_quiet();]] //!)"},
    {"note flag-without-fence", R"(nvshmem_int_put(dst, src, n, pe);
        [[nvshmem_uint64_p(flag, 1, pe) || nvshmem_int_p(dst + n, 1, pe)]]; //!)"},
    {"warning counter-as-chunk-flag", R"(if (tid != 0) return;
        for (int i = 0; i < n; ++i) {
            nvshmem_int_put_signal_nbi(dst + i * 64, src, 64, flag, 1, NVSHMEM_SIGNAL_ADD, pe); //!
        }
        for (int i = 0; i < n; ++i) nvshmem_signal_wait_until(flag, NVSHMEM_CMP_GE, [[i + 1 || n]]);)"},
    {"warning counter-as-chunk-flag", R"(for (int i = 0; i < n; ++i) {
            [[if (pe != 1) ||]] nvshmem_signal_wait_until(flag, NVSHMEM_CMP_GE, i + 1);
            nvshmem_int_put_signal_nbi(dst + i * 64, src, 64, flag, 1, NVSHMEM_SIGNAL_ADD, pe); //!
        })"},

    {"error region-left-open", R"(nvshmemx_region_handle_t region;
        nvshmemx_region_start_block(&region, nullptr);
        if (n == 0) { [[|| nvshmemx_region_stop_block(region);]] return; } //!
        nvshmemx_region_stop_block(region);)"},
    {"warning nbi-result-read-early", R"(nvshmemx_region_handle_t region;
        nvshmemx_region_start_block(&region, nullptr);
        nvshmemx_int_get_nbi_block(dst, src, 128, pe);
        nvshmemx_region_stop_block(region); [[|| nvshmem_quiet();]]
        flag[tid] = dst[tid]; //!)"},
    {"warning ignored-route-status",
     "[[|| flag[0] =]] nvshmemx_put<int, POINTER_TMA>(dst, src, n, pe); //!"},
    {"warning ignored-route-status", R"(
        [[|| if (nvshmemx_rma_capability<POINTER_TMA>(dst, src, 64, pe) != 0) return;]]
        nvshmemx_put<int, POINTER_TMA>(dst, src, 16, pe); //!)"},
    {"warning wrong-route-quiet", R"(nvshmemx_put_nbi<int, NETWORK>(dst, src, n, pe);
        nvshmemx_quiet<[[POINTER_TMA || NETWORK]]>(); //!)"},

    {"warning unchecked-peer-pointer", R"(int* there = (int*)nvshmem_ptr(dst, pe); //!
        [[|| if (there)]] there[tid] = 1;)",
     proxy},
    {"note unchecked-peer-pointer",
     "((int*)nvshmem_ptr(dst, [[pe || nvshmem_my_pe()]]))[tid] = 1; //!"},
    {"error strided-over-network", "nvshmem_int_iput(dst, src, 2, 2, n, pe); //!", proxy, mapped},
    {"warning shared-source-over-network", "nvshmemx_putmem_block(dst, smem, n, pe); //!", proxy,
     Target{}},
    {"warning shared-source-over-network",
     "[[|| if (nvshmem_ptr(dst, pe))]] nvshmemx_putmem_block(dst, smem, n, pe); //!", proxy},
    {"error float-atomic-gpu-initiated", "nvshmemx_float_atomic_add((float*)dst, 1, pe); //!",
     ibgda, proxy},
};

const LintCase performance[] = {
    {"warning single-thread-copy",
     "if (tid == 0) nvshmem_int_put(dst, src, [[16384 || 16]], pe); //!", mapped},
    {"note single-thread-copy", "nvshmem_getmem(dst, src, 65536, pe); //!", {}, proxy, one_thread},
    {"note single-thread-copy", R"([[|| GIVE(RECOMMENDED)]]
        if (tid == 0) nvshmem_int_put(dst, src, 16384, pe); //!)"},
    {"note single-cta-copy",
     "[[if (blockIdx.x == 0) ||]] nvshmemx_putmem_block(dst, src, 1 << 24, pe); //!"},
    {"note tiny-block-put", "nvshmemx_int_put_block(dst, src, [[2 || 2048]], pe); //!"},
    {"note misaligned-copy", "nvshmemx_int_put_block(dst + [[1 || n]], src, 2048, pe); //!"},
    {"note scalar-loop", R"(for (int i = [[0 || tid]]; i < n; i += [[1 || blockDim.x]])
        nvshmem_int_p(dst + i, src[i], pe); //!)"},
    {"note scalar-loop",
     "for (int i = 0; i < n; ++i) dst[i] = nvshmem_int_g(src + [[i || dst[i] ]], pe); //!"},
    {"note quiet-per-transfer", R"(for (int i = 0; i < n; ++i) {
            nvshmem_int_put_nbi(dst [[+ i * 64 ||]], src, 64, pe);
            nvshmem_quiet(); //!
        })"},
    {"note blocking-in-loop",
     "for (int i = 0; i < n; ++i) nvshmem_int_put(dst + i * 64, src, 64, pe); //!", proxy, mapped},
    {"note unbatched-small-calls",
     "for (int i = 0; i < n; ++i) nvshmem_int_put_nbi(dst + i * 4, src, 4, pe); //!",
     {.nvshmem = Version{3, 8, 0}, .peers_are_mapped = false},
     Target{.nvshmem = Version{3, 7, 2}, .peers_are_mapped = false}},
    {"warning small-messages-over-proxy", "nvshmem_int_p(dst + tid, 1, pe); //!", proxy, ibgda},
    {"warning small-messages-over-proxy",
     "[[nvshmem_int_put || nvshmemx_int_put_block]](dst, src, 16, pe); //!", proxy},
    {"warning quiet-by-every-thread", R"(nvshmem_int_p(dst + tid, 1, pe);
        [[__syncthreads(); ||]] nvshmem_quiet(); //!)",
     ibgda},
    {"note quiet-by-every-thread",
     "[[|| GIVE(RECOMMENDED)]] __syncthreads(); nvshmem_quiet(); //!"},
    {"note quiet-before-barrier", R"(if (tid != 0) return;
        nvshmem_quiet(); //!
        [[nvshmem_barrier_all || nvshmem_sync_all]]();)"},
    {"note quiet-for-order", R"(nvshmem_int_p(dst, 1, pe);
        nvshmem_quiet(); //!
        nvshmem_int_p(src, 1, pe [[|| + 1]]);)",
     proxy},
    {"note put-then-signal", R"([[|| nvshmem_int_put(src, src, n, pe);]]
        nvshmem_int_put(dst, src, n, pe); //!
        nvshmem_fence();
        nvshmemx_signal_op(flag, 1, NVSHMEM_SIGNAL_SET, pe);)"},
    {"note unused-fetch", "[[|| src[0] =]] nvshmem_int_atomic_fetch_add(dst, 1, pe); //!"},
    {"note unused-fetch", R"(for (int i = 0; i < n; ++i) {
            nvshmem_int_atomic_fetch_inc(dst, pe); //!
            [[|| nvshmem_quiet();]]
        })"},
    {.expected = "note allocation-in-loop", .host = R"(for (int i = 0; i < count; ++i) {
         dst = (int*)nvshmem_malloc(64); //!
         k<<<1, 1>>>(dst, src, flag, count, peer);
         [[nvshmem_free(dst); ||]]
     })"},
    {.expected = "note host-quiet-in-loop", .host = R"(for (int i = 0; i < count; ++i) {
         k<<<1, 1, 0, stream>>>(dst, src, flag, count, peer);
         [[nvshmem_quiet() || nvshmemx_quiet_on_stream(stream)]]; //!
     })"},
};

TEST(Lint, EachCorrectnessRuleFiresAndHasANearMiss) {
    expect_fires_and_misses(correctness);
}

TEST(Lint, EachPerformanceRuleFiresAndHasANearMiss) {
    expect_fires_and_misses(performance);
}

TEST(Lint, NolintSilencesOnlyTheRulesThatItNames) {
    const std::string call = "nvshmem_int_put(dst, src, sizeof(int), pe);";
    const LintCase cases[] = {
        {"error byte-count", call + " // NOLINT([[scalar-loop||byte-count]]) //!"},
        {"error byte-count", "// [[||NOLINTNEXTLINE(byte-count)]]\n" + call + " //!"},
    };
    expect_fires_and_misses(cases);
}

TEST(Lint, ALineThatSeveralLaunchesShareIsReportedOnceAtItsGravest) {
    const LintCase twice{.expected = "error divergent-group-call",
                         .body = "[[if (tid == 0) ||]] nvshmemx_sync_all_block(); //!",
                         .host =
                             "k<<<1, count>>>(dst, src, flag, count, peer);"
                             "k<<<1, 64>>>(dst, src, flag, count, peer);"};
    expect_fires_and_misses({&twice, 1});
}

TEST(Lint, EveryRuleIsDocumented) {
    std::ifstream page(SOURCE_DIR "/docs/lint.md");
    const std::string text = read_text(page, "lint.md");
    for (const LintRule& rule : lint_rules())
        EXPECT_TRUE(contains(text, "| `" + std::string(rule.id) + "` |")) << rule.id;
}

}  // namespace
}  // namespace shmemtune::test
