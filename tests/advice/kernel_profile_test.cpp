#include <gmock/gmock.h>

#include "advice/kernel/profile.h"
#include "helpers/property.h"
#include "helpers/source.h"
#include "support/format.h"

namespace shmemtune::test {
namespace {

using testing::ElementsAre;

/// A kernel for each body, launched once. `SEND` is a thread's put.
SourceFile kernels_with(const std::vector<std::string>& bodies, const std::string& launch,
                        const std::string& helpers = "") {
    std::string code = "#define SEND nvshmem_int_p(a, 1, 0)\n" + helpers;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        code += formatted(
            "\n__global__ void k{0}(int* a, int* b, int n) {{ const int tid = threadIdx.x; {1} }}\n"
            "void host{0}(int* a, int count, int ctas, int threads, dim3 shape) {{\n"
            "  k{0}<<<{2}>>>(a, a, count); }}",
            i, bodies[i], launch);
    }
    return parse_cuda(code);
}

class Profiled {
public:
    explicit Profiled(const std::string& body, const std::string& launch = "4, 128",
                      const Assumptions& assumptions = {}, const std::string& helpers = "")
        : file_(kernels_with({body}, launch, helpers)),
          profile_(profile_kernel(file_.kernels.at(0), assumptions).at(0)) {}
    explicit Profiled(const Kernel& kernel) : profile_(profile_kernel(kernel, {}).at(0)) {}

    /// The calls that are not queries, in order.
    [[nodiscard]] std::vector<Event> calls() const {
        std::vector<Event> found;
        std::ranges::copy_if(profile_.events, std::back_inserter(found), [](const Event& event) {
            const Statement* call = event.statement;
            return call && call->api && call->api->operation != ApiOperation::query &&
                   call->api->operation != ApiOperation::ask_smem;
        });
        return found;
    }
    [[nodiscard]] Event call(std::size_t index = 0) const { return calls().at(index); }
    [[nodiscard]] const std::vector<Event>& events() const { return profile_.events; }

private:
    SourceFile file_;
    KernelProfile profile_;
};

struct Guard {
    std::string body;
    std::string issuers;
    std::optional<std::int64_t> callers;
    std::optional<std::int64_t> ctas;
    Uniformity uniformity;
};

void expect_guards(const std::string& launch, const std::vector<Guard>& guards) {
    std::vector<std::string> bodies;
    for (const Guard& guard : guards) bodies.push_back(guard.body);
    const SourceFile file = kernels_with(bodies, launch);
    for (std::size_t i = 0; i < guards.size(); ++i) {
        const Guard& guard = guards[i];
        SCOPED_TRACE(guard.body);
        const Event event = Profiled(file.kernels.at(i)).call();
        EXPECT_EQ(event.issuers, guard.issuers);
        EXPECT_EQ(event.callers_per_cta, guard.callers);
        EXPECT_EQ(event.reach.ctas, guard.ctas);
        EXPECT_EQ(name_of(event.reach.uniformity), name_of(guard.uniformity));
    }
}

using enum Uniformity;
const std::string gid = "int gid = blockIdx.x * blockDim.x + threadIdx.x; ";

TEST(KernelProfile, SeesThroughTheUsualGuards) {
    expect_guards(
        "4, 128",
        {{"SEND;", "every thread", 128, 4, grid},
         {"if (!tid) SEND;", "thread 0", 1, 4, varying},
         {"bool first = 0 == tid && blockIdx.x == 0; if (first) SEND;", "thread 0", 1, 1, varying},
         {"if ((tid & 31) == 0) SEND;", "lane 0 of each warp", 4, 4, varying},
         {"if (tid >> 5 == 1) SEND;", "every lane of warp 1", 32, 4, warp},
         {"if (__shfl_sync(~0u, tid, 0) >= 64) SEND;", "every lane of warps 2-3", 64, 4, warp},
         {"if (threadIdx.x - 32 < 32) SEND;", "every lane of warp 1", 32, 4, warp},
         {"unsigned d = tid - 32; if (d >= 32) return; SEND;", "every lane of warp 1", 32, 4, warp},
         {"if (tid >= 8) return; SEND;", "threads 0-7", 8, 4, varying},
         {"if (nvshmem_my_pe() != 0) return; SEND;", "every thread", 128, 4, grid},
         {"if (blockIdx.x > 0) SEND;", "every thread", 128, 3, cta},
         {gid + "if (gid == 130) SEND;", "thread 2", 1, 1, varying},
         {gid + "if (gid % 32 == 0) SEND;", "lane 0 of each warp", 4, 4, varying},
         {gid + "if (gid < 256) SEND;", "every thread", 128, 2, cta},
         {gid + "if (gid / 32 < n) SEND;", "some whole warps", {}, 4, warp},
         {"if (tid < n) SEND;", "unknown", {}, 4, unknown},
         {"if (tid == n) SEND;", "one thread", 1, 4, varying},
         {"if (b[0]) SEND;", "every thread", 128, 4, grid},
         {"if (b[tid]) SEND;", "unknown", {}, 4, unknown},
         {"if (tid % 32 == 0) nvshmem_int_p(a, 1, 0);", "lane 0 of each warp", 4, 4, varying},
         {"nvshmemx_int_put_warp(a, b, 8, 0);", "each warp", 4, 4, grid},
         {"nvshmemx_int_put_block(a, b, 8, 0);", "the whole CTA", 1, 4, grid}});
}

TEST(KernelProfile, IntegersWrapAsInC) {
    expect_guards(
        "4, 1024",
        {{"if ((uint8_t)tid == 0) SEND;", "lane 0 of warps 0, 8, 16 and so on", 4, 4, varying},
         {"uint8_t x = tid; x += 255; if (x > 254) SEND;", "lane 0 of warps 0, 8, 16 and so on", 4,
          4, varying},
         {"struct { unsigned lane : 5; } s; s.lane = tid; if (!s.lane) SEND;",
          "lane 0 of each warp", 32, 4, varying},
         {"if (threadIdx.x << 27 == 0) SEND;", "lane 0 of each warp", 32, 4, varying},
         {"if (tid < 256 && (int8_t)tid < 0) SEND;", "every lane of warps 4-7", 128, 4, warp},
         {"if (tid - 32 < 32u) SEND;", "every lane of warp 1", 32, 4, warp},
         {"if (32 > (size_t)tid - 32) SEND;", "every lane of warp 1", 32, 4, warp},
         {"if ((threadIdx.x - 32) / 32 == 0) SEND;", "every lane of warp 1", 32, 4, warp},
         {"if ((int)(threadIdx.x - 32) < 0) SEND;", "every lane of warp 0", 32, 4, warp},
         {"if (blockIdx.x - 1 < 2) SEND;", "every thread", 1024, 2, cta},
         {"if ((int)((size_t)(tid - 32) / 2) < 0) SEND;", "unknown", {}, 4, unknown},
         {"if (((size_t)(tid - 32) | 1) > (size_t)-tid) SEND;", "unknown", {}, 4, unknown},
         {"if (blockIdx.x - 1 <= b[tid]) SEND;", "unknown", {}, 4, unknown},
         {"if ((uint8_t)n == 0) SEND;", "every thread", 1024, 4, grid},
         {"if ((uint8_t)(tid + n) == 0) SEND;", "unknown", {}, 4, unknown}});
}

TEST(KernelProfile, LanesWithDifferentMasksAreNotUniform) {
    const std::string half = "unsigned half = 0xffffu << (tid & 16), all = ~0u; ";
    expect_guards(
        "4, 128",
        {{half + "if (__any_sync(all, b[tid])) SEND;", "some whole warps", {}, 4, warp},
         {half + "if (__any_sync(half, b[tid])) SEND;", "unknown", {}, 4, unknown},
         {half + "if (__shfl_sync(all, b[tid], n)) SEND;", "some whole warps", {}, 4, warp},
         {"if (__match_any_sync(~0u, 0)) SEND;", "unknown", {}, 4, unknown}});
}

TEST(KernelProfile, APolledValueMayDifferBetweenThreads) {
    const SourceFile file = kernels_with(
        {"if (*(volatile int*)b) SEND;", "if (cuda::atomic_ref<int>(*b).load()) SEND;",
         R"(int x; asm("ld.acquire.sys.s32 %0, [%1];" : "=r"(x) : "l"(b)); if (x) SEND;)",
         R"(int x; asm("ld.global.s32 %0, [%1];" : "=r"(x) : "l"(b)); if (x) SEND;)",
         "while (*(volatile int*)b == 0) {} SEND;"},
        "4, 128", "#include <cuda/atomic>");
    std::vector<Uniformity> found;
    for (const Kernel& kernel : file.kernels)
        found.push_back(Profiled(kernel).call().reach.uniformity);
    EXPECT_THAT(found, ElementsAre(unknown, unknown, unknown, grid, grid));
}

TEST(KernelProfile, NeedsNoDimensionsForALeader) {
    expect_guards("ctas, threads",
                  {{"SEND;", "every thread", {}, {}, grid},
                   {gid + "if (gid == 0) SEND;", "thread 0", 1, 1, varying},
                   {"if (!(blockIdx.x | threadIdx.x)) SEND;", "thread 0", 1, 1, varying},
                   {"if (blockIdx.x | threadIdx.x) return; SEND;", "thread 0", 1, 1, varying},
                   {gid + "if (gid % 32 == 0) SEND;", "lane 0 of each warp", {}, {}, varying},
                   {"if (tid == blockDim.x - 1) SEND;", "one thread", 1, {}, varying}});
}

TEST(KernelProfile, FlattensThreeDimensions) {
    const std::string flat =
        "int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; ";
    expect_guards("1, dim3(8, 4, 2)",
                  {{flat + "if (t == 33) SEND;", "thread 33", 1, 1, varying},
                   {"if (threadIdx.z) SEND;", "every lane of warp 1", 32, 1, warp}});
    expect_guards("1, shape", {{flat + "if (t == 0) SEND;", "thread 0", 1, 1, varying},
                               {"if (threadIdx.y == 0) SEND;", "unknown", {}, 1, unknown}});
}

TEST(KernelProfile, FollowsValuesThroughBranchesAndLoops) {
    expect_guards(
        "4, 128",
        {{"int x = 0; if (tid < 3) x = 1; if (x) SEND;", "threads 0-2", 3, 4, varying},
         {"int x = 0; if (b[tid]) x = 1; if (x) SEND;", "unknown", {}, 4, unknown},
         {"int x = 0; if (n) x = 1; if (x) SEND;", "every thread", 128, 4, grid},
         {"int x = 0; while (b[tid + x]) ++x; if (x) SEND;", "unknown", {}, 4, unknown},
         {"int x = 0; for (int i = 0; i < n; ++i) { if (x) SEND; x = tid; }",
          "unknown",
          {},
          4,
          unknown},
         {"for (int i = tid; i < 16; i += 128) SEND;", "threads 0-15", 16, 4, varying},
         {"for (int i = tid; i < 256; i += 128) SEND;", "every thread", 128, 4, grid},
         {"for (int i = tid / 32; i < n; i += 4) SEND;", "some whole warps", {}, 4, warp},
         {"for (int i = blockIdx.x; i < n; i += gridDim.x) SEND;", "every thread", 128, 4, cta},
         {"for (int i = 0; i < n; ++i) { if (tid) continue; SEND; }", "thread 0", 1, 4, varying},
         {"for (int i = 0; i < n; ++i) { SEND; if (b[tid]) break; }", "every thread", 128, 4,
          unknown},
         {"for (int i = 0; i < n; ++i) if (b[tid + i]) break; SEND;", "every thread", 128, 4, grid},
         {"for (int i = 0; i < n; ++i) if (b[tid + i]) return; SEND;", "unknown", {}, 4, unknown},
         {"if (tid < 32) { if (n) return; } SEND;", "some whole warps", {}, 4, warp},
         {"if (b[tid]) __trap(); SEND;", "every thread", 128, 4, grid}});
}

TEST(KernelProfile, TheLastToArriveIsOne) {
    expect_guards(
        "4, 128",
        {{"if (atomicAdd(b, 1) == n - 1) SEND;", "one thread", 1, 1, varying},
         {"if (!tid && atomicInc((unsigned*)b, n) == n) SEND;", "thread 0", 1, 1, varying},
         {"__shared__ bool last; if (!tid) last = atomicAdd(b, 1) == gridDim.x - 1;"
          "__syncthreads(); if (last) SEND;",
          "every thread", 128, 1, cta},
         {"if (atomicAdd(b, 0) == n) SEND;", "unknown", {}, 4, unknown},
         {"if (atomicMax(b, tid) == n) SEND;", "unknown", {}, 4, unknown},
         {"if (atomicAdd(b + tid, 1) == n) SEND;", "unknown", {}, 4, unknown}});
}

TEST(KernelProfile, AHelpersReturnDoesNotLeaveTheKernel) {
    const Profiled kernel("lead(a); nvshmem_quiet();", "4, 128", {},
                          "__device__ void lead(int* a) { if (threadIdx.x) return; SEND; }");
    EXPECT_EQ(kernel.call(0).issuers, "thread 0");
    EXPECT_EQ(kernel.call(0).through.size(), 1);
    EXPECT_EQ(kernel.call(1).issuers, "every thread");
}

TEST(KernelProfile, ThreadsReturnFromALoopWithDifferentValues) {
    const Profiled kernel(
        "nvshmem_int_p(a, 1, find(b));", "4, 128", {},
        "__device__ int find(int* b) { for (int i = 0;; ++i) if (b[threadIdx.x + i]) return i; }");
    EXPECT_EQ(kernel.call().operands[2].uniformity, unknown);
}

TEST(KernelProfile, SeesWhichWarpsTakeARole) {
    const Profiled kernel("if (role() == 3) SEND;", "4, 128", {}, R"(
        __device__ int role() {
            if (blockIdx.x % 2 == 0) {
                if (threadIdx.x < 64) return 1; else return 2;
            } else if (threadIdx.x / 32 == 1) return 3;
            else return 4;
        })");
    EXPECT_EQ(kernel.call().issuers, "every lane of warp 1");
    EXPECT_FALSE(kernel.call().reach.ctas_are_exact);
}

TEST(KernelProfile, AUniformGotoSetsNoThreadApart) {
    EXPECT_EQ(Profiled("if (n) goto end; if (tid < 2) SEND; end:;").call().callers_per_cta, 2);
    EXPECT_EQ(Profiled("if (n) goto end; if (tid) return; end: SEND;").call().most_callers_per_cta,
              128);
}

TEST(KernelProfile, CodeBehindAGotoIsKeptButNotExact) {
    const Event event = Profiled("if (tid < 64) goto send; return; send: SEND;").call();
    EXPECT_FALSE(event.reach.threads_are_exact);
    EXPECT_EQ(event.most_callers_per_cta, 64);
}

TEST(KernelProfile, AssumptionsGiveSizesDimensionsAndRounds) {
    const std::string body = "for (int i = 0; i < n; i += 100) nvshmem_int_put(a, b, n, 1);";
    EXPECT_EQ(Profiled(body).call().bytes, std::nullopt);
    EXPECT_EQ(Profiled(body).call().bytes_text, "n * 4");
    const Profiled assumed(body, "(count + 63) / 64, threads", {{"count", 1000}, {"threads", 64}});
    EXPECT_EQ(assumed.call().bytes, 4000);
    EXPECT_EQ(assumed.call().loops.at(0).trips, 10);
    EXPECT_EQ(assumed.call().callers_per_cta, 64);
    EXPECT_EQ(assumed.call().reach.ctas, 16);
}

TEST(KernelProfile, PointersKeepTheirBaseAndBounds) {
    const Profiled kernel(
        "extern __shared__ __align__(16) char s[]; __shared__ __align__(16) int t[512];"
        "for (int i = 0; i < 4; ++i) nvshmem_putmem(a + 1, t + 128 * i, 16, tid);"
        "nvshmem_putmem(a + n, s + nvshmemx_ask_smem(NVSHMEMX_SMEM_MINIMUM), 16, tid / 32);");
    const std::vector<ValueFacts> first = kernel.call(0).operands;
    EXPECT_EQ(first[0].space, Space::global);
    EXPECT_TRUE(first[0].is_misaligned);
    EXPECT_EQ(first[1].space, Space::shared);
    EXPECT_EQ(first[1].least_offset, 0);
    EXPECT_EQ(first[1].most_offset, 1536);
    EXPECT_EQ(first[1].alignment, 16);
    EXPECT_EQ(first[3].uniformity, varying);
    const std::vector<ValueFacts> second = kernel.call(1).operands;
    EXPECT_FALSE(second[0].is_misaligned);
    EXPECT_EQ(second[1].least_offset, 1024);
    EXPECT_EQ(second[1].most_offset, std::nullopt);
    EXPECT_EQ(second[3].uniformity, warp);
    EXPECT_TRUE(second[3].differs_between_warps);
}

TEST(KernelProfile, TheGraphHasBackEdgesAndNoDeadCode) {
    const Profiled kernel(
        "for (int i = 0; i < 8; ++i) { nvshmem_fence(); SEND; }"
        "if (blockDim.x == 1) nvshmem_barrier_all(); nvshmem_quiet();");
    ASSERT_EQ(kernel.events().size(), 4);
    EXPECT_THAT(kernel.events()[1].next, ElementsAre(0, 2));
    EXPECT_THAT(kernel.events()[1].completed_by, ElementsAre(0, 2));
    EXPECT_TRUE(kernel.events()[3].is_exit());
}

TEST(KernelProfile, DeepLoopsDoNotMultiplyTheWork) {
    std::string body = "int x = 0;";
    for (int depth = 0; depth < 40; ++depth) body += "for (int i = 0; i < n; ++i, x += i)";
    const Profiled kernel(body + "if (x) SEND;");
    EXPECT_EQ(kernel.call().loops.size(), 40);
    EXPECT_EQ(kernel.call().reach.uniformity, grid);
}

struct Position {
    int thread;
    int block;
    int n;
};

/// C source, and the same as a function.
struct Formula {
    std::string text;
    std::function<int(Position)> at;
};

constexpr int random_ctas = 3;
constexpr int random_threads = 96;

Formula random_index(bool is_of_threads) {
    const std::vector<Formula> starts{
        {"tid", [](Position p) { return p.thread; }},
        {"gid", [](Position p) { return p.block * random_threads + p.thread; }},
        {"(int)blockIdx.x", [](Position p) { return p.block; }},
        {"(tid - n)", [](Position p) { return p.thread - p.n; }}};
    const Formula start = starts[pick(0, is_of_threads ? 0 : 3)];
    const int k = std::array{1, 2, 3, 16, 32, 64}[pick(0, 5)];
    const int kind = pick(0, 6);
    const int type = pick(0, 5);
    const std::array casts{"(int8_t)", "(uint8_t)", "(uint16_t)", "", "", ""};
    return {
        formatted("{}({} {} {})", casts[type], start.text, "+-*/%&|"[kind], kind >= 5 ? k - 1 : k),
        [=](Position p) {
            const int x = start.at(p);
            const int y =
                std::array{x + k, x - k, x * k, x / k, x % k, x & (k - 1), x | (k - 1)}[kind];
            return std::array<int, 6>{
                std::int8_t(y), std::uint8_t(y), std::uint16_t(y), y, y, y}[type];
        }};
}

Formula random_guard(int depth, bool is_of_threads) {
    if (depth > 0 && pick(0, 1) == 1) {
        const Formula a = random_guard(depth - 1, is_of_threads);
        const Formula b = random_guard(depth - 1, is_of_threads);
        const bool is_and = pick(0, 1) == 1;
        return {formatted("({} {} {})", a.text, is_and ? "&&" : "||", b.text),
                [=](Position p) { return is_and ? a.at(p) && b.at(p) : a.at(p) || b.at(p); }};
    }
    const Formula index = random_index(is_of_threads);
    const int k = std::array{0, 0, 1, 2, 31, 64, 100}[pick(0, 6)];
    const int kind = pick(0, 3);
    const bool is_unsigned = pick(0, 3) == 0;
    return {formatted("{} {} {}{}", index.text, std::array{"==", "!=", "<", ">="}[kind], k,
                      is_unsigned ? "u" : ""),
            [=](Position p) {
                const std::int64_t x = IntegerType{32, !is_unsigned}.wrap(index.at(p));
                return std::array{x == k, x != k, x < k, x >= k}[kind];
            }};
}

/// All that the event claims must hold when the guard is tried on every thread.
void check_claims(const Event& event, const Formula& guard, int n) {
    std::int64_t ctas = 0;
    for (int block = 0; block < random_ctas; ++block) {
        std::vector<bool> present;
        for (int thread = 0; thread < random_threads; ++thread) {
            present.push_back(guard.at({thread, block, n}) != 0);
            RC_ASSERT(!present.back() || event.reach.threads[thread]);
            const Uniformity level = event.reach.uniformity;
            const Position leader{level == warp ? thread / 32 * 32 : 0, level == grid ? 0 : block,
                                  n};
            if (level <= warp) RC_ASSERT(present.back() == (guard.at(leader) != 0));
        }
        const auto callers = std::ranges::count(present, true);
        if (callers == 0) continue;
        ++ctas;
        RC_ASSERT(callers <= event.most_callers_per_cta.value());
        RC_ASSERT(callers == event.callers_per_cta.value_or(callers));
        if (event.reach.threads_are_exact) RC_ASSERT(present == event.reach.threads);
    }
    RC_ASSERT(ctas <= event.reach.ctas.value());
}

/// Two guards, joined in one of the ways that kernels join them.
Formula random_body(bool is_of_threads) {
    const Formula a = random_guard(2, is_of_threads);
    const Formula b = random_guard(1, is_of_threads);
    const std::array bodies{
        formatted("if ({}) if ({}) SEND;", a.text, b.text),
        formatted("if (!({})) return; if ({}) SEND;", a.text, b.text),
        formatted("int x = 0; if ({}) x = {}; if (x) SEND;", a.text, b.text),
        formatted("int x = 2; if ({}) x = {} ? 7 : 2; if (x > 2) SEND;", a.text, b.text),
        formatted("int x = 2; if ({}) x = {} ? 7 : 3; if (x == 7) SEND;", a.text, b.text),
        formatted("if ({}) {{ if (!({})) return; }} else return; SEND;", a.text, b.text)};
    return {gid + bodies[pick(0, 5)], [=](Position p) { return a.at(p) && b.at(p); }};
}

TEST(KernelProfile, RandomGuardsAgreeWithBruteForce) {
    // Many kernels share a file, since starting the parser costs more than they do.
    constexpr std::size_t batch = 60;
    expect_property(10, [] {
        std::vector<Formula> guards;
        std::vector<std::string> bodies;
        for (std::size_t i = 0; i < batch; ++i) {
            guards.push_back(random_body(i % 3 == 0));
            bodies.push_back(guards.back().text);
        }
        const SourceFile file =
            kernels_with(bodies, formatted("{}, {}", random_ctas, random_threads));
        const Event nobody{.reach = {.threads = std::vector<bool>(random_threads), .ctas = 0}};
        for (std::size_t i = 0; i < batch; ++i) {
            RC_LOG() << bodies[i] << '\n';
            const Profiled kernel(file.kernels.at(i));
            const Event event = kernel.calls().empty() ? nobody : kernel.call();
            for (const int n : {-5, 0, 1, 32, 70}) check_claims(event, guards[i], n);
            if (i % 3 == 0) RC_ASSERT(event.reach.threads_are_exact);
        }
    });
}

}  // namespace
}  // namespace shmemtune::test
