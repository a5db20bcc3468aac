#include "helpers/lint_cases.h"

namespace shmemtune::test {
namespace {

const std::string waits = "if (tid == 0) nvshmem_signal_wait_until(flag, NVSHMEM_CMP_EQ, 1);";
const std::string signals = "if (tid == 0) nvshmemx_signal_op(flag, 1, NVSHMEM_SIGNAL_SET, pe);";
const std::string streams = R"(cudaStream_t one, two, apart;
    cudaStreamCreate(&one);
    cudaStreamCreate(&two);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEvent_t sent;
)";

std::string launch_on(const std::string& stream) {
    return "k<<<1, 32, 0, " + stream + ">>>(dst, src, flag, count, peer);";
}

std::string signal_on(const std::string& stream, const std::string& flag = "flag") {
    return "nvshmemx_signal_op_on_stream(" + flag + ", 1, NVSHMEM_SIGNAL_SET, peer, " + stream +
           ");\n";
}

LintCase wait_case(const std::string& severity, const std::string& body, const std::string& host) {
    return {.expected = severity + " wait-on-unrelated-stream",
            .body = body,
            .host = streams + host + " //!"};
}

TEST(Lint, AWaitNeedsAStreamThatFollowsItsSender) {
    const LintCase cases[] = {
        wait_case("warning", waits, signal_on("one") + launch_on("[[two || one]]")),
        wait_case("warning", waits, signal_on("0") + launch_on("[[apart || two]]")),
        wait_case("warning", waits, "two = [[two || one]];" + signal_on("one") + launch_on("two")),
        wait_case("warning", waits,
                  signal_on("one") +
                      "[[|| cudaEventRecord(sent, one); cudaStreamWaitEvent(two, sent);]]" +
                      launch_on("two")),
        wait_case("warning", waits,
                  signal_on("one") + "[[|| void unseen(); unseen();]]" + launch_on("two")),
        wait_case("warning", waits,
                  signal_on("one", "[[flag || (uint64_t*)dst]]") + launch_on("two")),
        wait_case("warning", "nvshmem_signal_wait_until(flag [[|| + 1]], NVSHMEM_CMP_EQ, 1);",
                  signal_on("one") + launch_on("two")),
        wait_case("warning", "[[|| " + signals + "]]" + waits, signal_on("one") + launch_on("two")),
        wait_case("warning", waits,
                  "[[|| if (peer == 0)]]" + signal_on("one") + "[[|| else]]" + launch_on("two")),
        wait_case(
            "warning", signals,
            launch_on("one") +
                "\nnvshmemx_signal_wait_until_on_stream(flag, NVSHMEM_CMP_EQ, 1, [[two || one]]);"),
        wait_case("note", waits,
                  "while (count--) {" + signal_on("one") + launch_on("[[two || one]]") + "}"),
    };
    expect_fires_and_misses(cases);
}

TEST(Lint, AWaitingKernelIsMatchedWithANotifyingOne) {
    const SourceFile file = parse_cuda(R"(
        __global__ void notify(uint64_t* word, int pe) { nvshmem_uint64_p(word, 1, pe); }
        __global__ void await(int n, uint64_t* flag) { nvshmem_uint64_wait_until(flag, NVSHMEM_CMP_EQ, n); }
        void run(uint64_t* ready, cudaStream_t one, cudaStream_t two) {
            notify<<<1, 1, 0, one>>>(ready, 1);
            await<<<1, 1, 0, two>>>(1, ready);
        })");
    const std::vector<LintFinding> found = lint_kernels(file, file.kernels, {});
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found[0].finding.id, "wait-on-unrelated-stream");
    EXPECT_EQ(found[0].finding.severity, Severity::note) << "the caller may pass one stream twice";
    EXPECT_EQ(found[0].kernel, "await");
    EXPECT_EQ(found[0].finding.evidence.at(1)->line, 5U);
}

LintCase fill_case(const std::string& fill, const std::string& then) {
    return {.expected = "note unsynchronised-heap-write",
            .body = "nvshmem_int_p(dst, 1, pe);",
            .host = streams + "dst = (int*)nvshmem_malloc(64);\n" + fill + " //!\n" + then};
}

TEST(Lint, AWriteToTheHeapNeedsASynchronisation) {
    const std::string clear = "cudaMemset(dst, 0, 64);";
    const LintCase cases[] = {
        fill_case(clear, "[[|| cudaDeviceSynchronize();]] nvshmem_barrier_all();"),
        fill_case(clear, "[[|| void unseen(); unseen();]] nvshmem_barrier_all();"),
        fill_case("cudaMemset([[dst + 4 || src]], 0, 4);", "nvshmem_barrier_all();"),
        fill_case("cudaMemcpy([[dst, src || src, dst]], 64, cudaMemcpyDefault);",
                  "nvshmem_int_put(dst, dst, 16, peer);"),
        fill_case(clear, "nvshmem_int_p([[dst || src]], 1, peer);"),
        fill_case(clear, launch_on("[[apart || one]]")),
        fill_case(clear, "nvshmemx_barrier_all_on_stream([[apart || stream]]);"),
        fill_case("if (peer) " + clear, "[[|| else]] nvshmem_barrier_all();"),
    };
    expect_fires_and_misses(cases);
}

LintCase kernel_steps(const std::string& round,
                      const std::string& barrier = "nvshmem_barrier_all();") {
    return {"note barrier-for-neighbours",
            "const int next = (nvshmem_my_pe() + 1) % nvshmem_n_pes();\n"
            "for (int i = 0; i < n; ++i) {" +
                round + "\n" + barrier + " //!\n}"};
}

LintCase host_steps(const std::string& body, const std::string& round) {
    return {.expected = "note barrier-for-neighbours",
            .body = body,
            .host =
                "const int me = nvshmem_my_pe(), up = me > 0 ? me - 1 : peer;\n"
                "for (int i = 0; i < count; ++i) {" +
                round + "\nnvshmemx_barrier_all_on_stream(stream); //!\n}"};
}

TEST(Lint, NeighboursNeedNoBarrierOfAllPes) {
    const std::string to_next = "nvshmem_int_put(dst, src, 64, next);";
    const std::string to_pe = "nvshmem_int_p(dst + tid, 1, pe);";
    const std::string launch = "k<<<1, 32, 0, stream>>>(dst, src, flag, count, up);";
    const LintCase cases[] = {
        kernel_steps("nvshmem_int_put(dst, src, 64, [[next || 0]]);"),
        kernel_steps(
            "[[|| for (int p = 0; p < pe; ++p)]] nvshmem_int_put(dst, src, 64, next [[|| + p]]);"),
        kernel_steps("nvshmem_int_put(dst, src, 64, next [[|| + tid]]);"),
        kernel_steps(to_next + "[[|| nvshmem_int_sum_reduce(NVSHMEM_TEAM_WORLD, dst, src, 1);]]"),
        kernel_steps(to_next + "[[|| nvshmem_int_atomic_inc(dst, 0);]]"),
        kernel_steps(to_next, "[[nvshmem_barrier_all() || nvshmem_barrier(pe)]];"),
        host_steps(to_pe, "k<<<1, 32, 0, stream>>>(dst, src, flag, count, [[up || peer]]);"),
        host_steps(to_pe + "[[|| nvshmem_int_p(dst, 1, 0);]]", launch),
        host_steps(to_pe, launch + "[[|| void reduce_norm(); reduce_norm();]]"),
        host_steps("", "nvshmemx_int_put_on_stream(dst, src, 64, [[up || 0]], stream);"),
    };
    expect_fires_and_misses(cases);
}

}  // namespace
}  // namespace shmemtune::test
