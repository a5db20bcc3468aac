#include <gmock/gmock.h>

#include "helpers/source.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Kind = Statement::Kind;

std::string show(const Kernel& kernel, const Expression& value) {
    switch (value.kind) {
        case Expression::Kind::unknown: return "?";
        case Expression::Kind::constant: return std::to_string(value.number);
        case Expression::Kind::variable: return kernel.variables[value.number].name;
        case Expression::Kind::address: return "&" + kernel.variables[value.number].name;
        case Expression::Kind::builtin: return value.name;
        default: break;
    }
    std::string text = "(" + (value.kind == Expression::Kind::load ? "load" : value.name);
    for (const Expression& operand : value.operands) text += " " + show(kernel, operand);
    return text + ")";
}

/// The statements on one line, with or without the assignments.
std::string show(const Kernel& kernel, const std::vector<Statement>& statements, bool assignments) {
    std::vector<std::string> parts;
    for (const Statement& statement : statements) {
        if (statement.kind == Kind::assign && !assignments) continue;
        constexpr const char* words[] = {"",    "store",  "",      "",         "if",     "while",
                                         "in ", "return", "break", "continue", "opaque "};
        std::string text = statement.result ? kernel.variables[*statement.result].name + " =" : "";
        if (statement.kind != Kind::assign)
            text = words[static_cast<int>(statement.kind)] + statement.name;
        for (const Expression& operand : statement.operands) text += " " + show(kernel, operand);
        if (!statement.body.empty()) text += " {" + show(kernel, statement.body, assignments) + "}";
        if (const std::string other = show(kernel, statement.other, assignments); !other.empty()) {
            text += " else {" + other + "}";
        }
        parts.push_back(text);
    }
    return join(parts, "; ");
}

Kernel kernel_of(const std::string& code) {
    const SourceFile file = parse_cuda(code);
    EXPECT_EQ(file.kernels.size(), 1U);
    for (const Gap& gap : file.kernels.at(0).gaps) ADD_FAILURE() << gap.message;
    return file.kernels.at(0);
}

std::string lowered(const std::string& code, bool assignments = true) {
    const Kernel kernel = kernel_of(code);
    return show(kernel, kernel.body, assignments);
}

std::string outline(const std::string& code) {
    return lowered(code, /*assignments=*/false);
}

TEST(Lowering, CountsPointersInBytesAndSplitsAggregates) {
    const Kernel kernel = kernel_of(R"(
        struct Args { double* data; int n; };
        __global__ void __launch_bounds__(256, 2) k(Args args, int pe) {
            nvshmem_double_put(args.data + threadIdx.x, &args.data[2], args.n, pe);
        })");
    EXPECT_EQ(show(kernel, kernel.body, true),
              "nvshmem_double_put (+ args.data (* threadIdx.x 8)) (+ args.data 16) args.n pe");
    EXPECT_THAT(kernel.parameters, ElementsAre(ElementsAre(0, 1), ElementsAre(2)));
    EXPECT_EQ(kernel.most_threads, 256);
    EXPECT_EQ(kernel.body[0].place.line, 4U);
    EXPECT_EQ(kernel.body[0].operands[1].text, "&args.data[2]");
}

TEST(Lowering, KeepsWhetherACountIsASize) {
    const Kernel kernel = kernel_of(R"(
        #define COUNT 16
        __global__ void k(int* p) {
            constexpr size_t bytes = COUNT * sizeof(int);
            nvshmem_int_put(p, p, COUNT * sizeof(int), 0);
            nvshmem_int_put(p, p, bytes, 0);
            nvshmem_int_put(p, p, bytes / sizeof(int), 0);
        })");
    const auto count = [&](std::size_t i) { return kernel.body.at(i + 1).operands.at(2); };
    EXPECT_EQ(count(0).number, 64);
    EXPECT_EQ(count(0).text, "COUNT * sizeof(int)");
    EXPECT_TRUE(count(0).uses_sizeof);
    EXPECT_TRUE(count(1).uses_sizeof);
    EXPECT_FALSE(count(2).uses_sizeof);
}

TEST(Lowering, GivesEachInstantiationItsOwnBranch) {
    const SourceFile file = parse_cuda(R"(
        namespace app { template <int N> __global__ void k(int* p) {
            if constexpr (N > 1) nvshmem_int_put(p, p, N, 0); else nvshmem_int_p(p, 7, 0);
        } }
        void run(int* p) { app::k<1><<<1, 1>>>(p); app::k<8><<<1, 1>>>(p); })");
    ASSERT_EQ(file.kernels.size(), 2U);
    EXPECT_EQ(file.kernels[1].full_name, "app::k<8>");
    EXPECT_EQ(show(file.kernels[0], file.kernels[0].body, true), "nvshmem_int_p p 7 0");
    EXPECT_EQ(show(file.kernels[1], file.kernels[1].body, true), "nvshmem_int_put p p 8 0");
    EXPECT_THAT(file.unreached_calls, IsEmpty());
}

TEST(Lowering, ReadsATemplateThatHasNoInstance) {
    EXPECT_EQ(outline(R"(
        template <class T> __device__ void send(T* p, int n) { nvshmem_putmem(p, p, n * sizeof(T), 1); }
        template <class T, int N> __global__ void k(T* p) { if (threadIdx.x < N) send(p, N); })"),
              "if (< threadIdx.x N) {in send {nvshmem_putmem p p (* n (sizeof(T))) 1}}");
}

TEST(Lowering, FollowsMethodsFunctorsLambdasAndReferences) {
    EXPECT_EQ(lowered(R"(
        struct Base { int pe; };
        struct Sender : Base {
            int& sent;
            __device__ Sender(int& count) : Base{3}, sent(count) {}
            __device__ void operator()(int* p) const { nvshmem_int_p(p, sent++, pe); }
        };
        template <class F> __device__ void apply(F f) { f(); }
        __global__ void k(int* q) { int n = 0; Sender s(n); apply([&] { s(q); }); })"),
              "n = 0; s.pe = 3; in apply {in lambda {p = q; in operator() {(value) = n; "
              "n = (+ n 1); nvshmem_int_p p (value) s.pe}}}");
}

TEST(Lowering, RunsDestructorsAtEveryExit) {
    EXPECT_EQ(outline(R"(
        struct Guard { __device__ ~Guard() { nvshmem_quiet(); } };
        __global__ void k(int n) { Guard guard; if (n) return; nvshmem_fence(); })"),
              "if (!= n 0) {in ~Guard {nvshmem_quiet}; return}; nvshmem_fence; "
              "in ~Guard {nvshmem_quiet}");
}

TEST(Lowering, DestroysATemporaryAtTheEndOfItsStatement) {
    EXPECT_EQ(outline(R"(
        struct Guard { __device__ ~Guard() { nvshmem_quiet(); } };
        __global__ void k() { Guard{}; nvshmem_fence(); })"),
              "in ~Guard {nvshmem_quiet}; nvshmem_fence");
}

TEST(Lowering, FindsAMethodOfADependentClassByName) {
    EXPECT_EQ(outline(R"(
        template <class T> struct Channel { __device__ void finish() { nvshmem_quiet(); } };
        template <class T> __global__ void k(Channel<T> channel) { channel.finish(); })"),
              "in finish {nvshmem_quiet}");
}

TEST(Lowering, PutsALocalInMemoryOnlyWhenItsAddressGetsOut) {
    EXPECT_EQ(lowered(R"(
        __device__ void set(int* out) { *out = 5; }
        __global__ void k(int* p) { int a, b; set(&a); set(&b); nvshmem_int_put(p, &b, a, 0); })"),
              "a = 5; out = &b; in set {store out 5}; nvshmem_int_put p &b a 0");
}

TEST(Lowering, KeepsCallsUnderTheirConditions) {
    EXPECT_EQ(outline(R"(__global__ void k(int* p, bool go) {
            do { nvshmem_fence(); } while (0);
            go && nvshmem_int_test(p, 0, 1);
            go ? nvshmem_quiet() : (void)0;
        })"),
              "nvshmem_fence; if go {nvshmem_int_test p 0 1}; if go {nvshmem_quiet}");
    EXPECT_EQ(outline("__global__ void k(int* p) { while (nvshmem_int_g(p, 0) < 3) {} }"),
              "while 1 {nvshmem_int_g p 0; if (< nvshmem_int_g 3) else {break}}");
}

TEST(Lowering, TurnsASwitchIntoBranches) {
    EXPECT_EQ(outline(R"(__global__ void k(int n) { switch (n) {
            case 1: nvshmem_fence();
            case 2: { nvshmem_quiet(); break; }
            default: return;
        } })"),
              "if (== (value) 1) {nvshmem_fence; nvshmem_quiet} "
              "else {if (== (value) 2) {nvshmem_quiet} else {return}}");
}

TEST(Lowering, MarksResultsThatAreUsed) {
    const Kernel kernel = kernel_of(R"(__global__ void k(int* p) {
        nvshmem_int_atomic_fetch_inc(p, 0);
        (void)nvshmem_int_atomic_fetch_inc(p, 0);
        *p = nvshmem_int_atomic_fetch_inc(p, 0); })");
    EXPECT_FALSE(kernel.body.at(0).result_is_used);
    EXPECT_FALSE(kernel.body.at(1).result_is_used);
    EXPECT_TRUE(kernel.body.at(2).result_is_used);
}

TEST(Lowering, ReadsInlinePtx) {
    EXPECT_EQ(lowered(R"(__global__ void k(float* p, float x) {
            int lane, chosen;
            asm("mov.s32 %0, %laneid;" : "=r"(lane));
            asm volatile("bar.sync 0;");
            asm volatile("bar.sync 1, %0;" :: "n"(64));
            asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
            asm volatile("st.global.f32 [%0+4], %1;" :: "l"(p), "f"(x));
            asm("{\n.reg .pred P;\nelect.sync _|P, 0xffffffff;\nselp.b32 %0, 1, 0, P;\n}" : "=r"(chosen));
        })"),
              "lane = laneid; syncthreads 0; named-barrier 1 64; proxy-fence; store (+ p 4) x; "
              "elect; chosen = elect");
}

TEST(Lowering, ReadsCooperativeGroupsAndWarpIntrinsics) {
    const std::string text = lowered(R"(
        #include <cooperative_groups.h>
        namespace cg = cooperative_groups;
        __global__ void k(int x) {
            auto block = cg::this_thread_block();
            auto warp = cg::tiled_partition<32>(block);
            int lane = warp.thread_rank();
            __shfl_sync(~0u, x, 0);
            warp.sync(); cg::sync(block); cg::this_grid().sync();
        })");
    EXPECT_THAT(text, HasSubstr("thread_rank = (% thread_rank 32); lane = thread_rank"));
    EXPECT_THAT(text, HasSubstr("shuffle x 0; syncwarp 4294967295; syncthreads; grid-sync"));
}

TEST(Lowering, CountsSharedMemoryOnceAndInHelpers) {
    const Kernel kernel = kernel_of(R"(
        __device__ void helper() { __shared__ double d[4]; extern __shared__ __align__(128) char all[]; }
        __global__ void k() { __shared__ char c[3]; helper(); helper(); })");
    EXPECT_EQ(kernel.static_shared_bytes, 40);
    EXPECT_TRUE(kernel.uses_dynamic_shared);
    EXPECT_TRUE(kernel.variables.at(2).is_dynamic_shared);
    EXPECT_EQ(kernel.variables.at(2).alignment, 128);
}

TEST(Lowering, FillsInRouteTemplates) {
    const Kernel kernel = kernel_of(R"(
        using namespace nvshmemx;
        __global__ void k(unsigned* p) {
            nvshmemx_put_nbi<unsigned, addressing::Auto, transport_policy::TMA, threadgroup::warp>(p, p, 4, 1);
            nvshmemx_quiet<addressing::Pointer, transport_policy::SM, threadgroup::block>();
        })");
    const ApiFunction& put = *kernel.body.at(0).api;
    EXPECT_EQ(put.type, "uint");
    EXPECT_EQ(put.element_bytes, 4U);
    EXPECT_EQ(put.scope, Scope::warp);
    EXPECT_EQ(put.route, Route::tma);
    EXPECT_EQ(kernel.body.at(1).api->scope, Scope::block);
    EXPECT_EQ(kernel.body.at(1).api->route, Route::loads_and_stores);
}

TEST(Lowering, TellsTheApiFromAProjectsOwnNames) {
    const std::string text = outline(R"(
        __device__ void nvshmemi_ibgda_quiet(int pe, int qp) { __trap(); }
        __device__ void nvshmem_finish() { nvshmemi_ibgda_quiet(1, 0); }
        __global__ void k() { nvshmem_finish(); })");
    EXPECT_THAT(text, HasSubstr("in nvshmem_finish {nvshmemi_ibgda_quiet 1 0}"));
    EXPECT_THAT(text, Not(HasSubstr("trap")));
}

TEST(Lowering, TakesTuplesApart) {
    EXPECT_THAT(lowered(R"(
        #include <tuple>
        __device__ std::tuple<int, int> range() { return {threadIdx.x, 4}; }
        __global__ void k(int* p) { auto [first, n] = range(); nvshmem_int_p(p, first, n); })"),
                Not(HasSubstr("?")));
}

}  // namespace
}  // namespace shmemtune::test
