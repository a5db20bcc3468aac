#include "helpers/tma.h"

/// A missing drain seldom shows in a run, so these look at where each one stands.
namespace shmemtune::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string block_put = "nvshmemx_putmem_nbi_block(to, from, n, pe); ";
const std::string signal_peer = "nvshmemx_signal_op(flag, 1, NVSHMEM_SIGNAL_SET, pe);";
const std::string drain = "nvshmem_quiet(); __syncthreads(); ";
const std::string release = "nvshmemx_release_smem(); ";

std::string code_after(const std::string& body, const std::string& flags = "") {
    const Patched result = patched(kernel_with(body), flags);
    EXPECT_EQ(result.status, 0) << result.report["blockers"];
    return result.code();
}

TEST(TmaDrains, ALeadersQuietBecomesEveryThreads) {
    EXPECT_THAT(code_after(block_put + "if (threadIdx.x == 0) nvshmem_quiet();"),
                HasSubstr(block_put + drain + release));
}

TEST(TmaDrains, ALeadersFenceBeforeAFlagIsWidenedAtTheAuthorsBarrier) {
    EXPECT_THAT(
        code_after(block_put + "\n__syncthreads();\nif (threadIdx.x == 0) {\nnvshmem_fence();\n" +
                   signal_peer + "\n}"),
        HasSubstr(block_put + drain + "if (threadIdx.x == 0) { " + signal_peer));
}

TEST(TmaDrains, ALeaderWaitsForTheQuietOfTheThreadThatIssued) {
    EXPECT_THAT(code_after(block_put + "nvshmem_quiet(); if (threadIdx.x == 0) " + signal_peer),
                HasSubstr(block_put + drain + "if (threadIdx.x == 0) " + signal_peer));
}

TEST(TmaDrains, ACounterOfFinishedCtasComesAfterTheDrain) {
    EXPECT_THAT(
        code_after(block_put +
                   "if (threadIdx.x == 0 && atomicAdd((int*)flag, 1) == 3) nvshmem_quiet();"),
        HasSubstr(block_put + drain + "if (threadIdx.x == 0 && atomicAdd"));
}

TEST(TmaDrains, TheDrainStaysOutsideALoopThatDoesNotNeedIt) {
    EXPECT_THAT(code_after("for (int i = 0; i < pe; ++i) " + block_put + "if (threadIdx.x == 0) " +
                           signal_peer),
                HasSubstr("++i) " + block_put + drain + "if (threadIdx.x == 0)"));
}

TEST(TmaDrains, AThreadThatCompletesItsOwnPutIsLeftAlone) {
    const std::string own =
        "if (threadIdx.x == 0) { nvshmem_putmem_nbi(to, from, n, pe); nvshmem_quiet(); " +
        signal_peer + " } ";
    EXPECT_THAT(code_after(own), HasSubstr(own + "__syncthreads(); " + release));
}

TEST(TmaDrains, OnlyAStatedReleaseLetsABarrierStandForTheDrain) {
    const std::string body = block_put + "nvshmemx_barrier_all_block();";
    EXPECT_THAT(code_after(body),
                HasSubstr(block_put + "nvshmem_quiet(); nvshmemx_barrier_all_block();"));
    EXPECT_THAT(code_after(body, "--nvshmem-version 3.8.0"), HasSubstr(body));
}

TEST(TmaDrains, AThreadFreesTheTileBetweenPutsUnlessTheReleaseWaitsItself) {
    const std::string body =
        "if (threadIdx.x == 0) for (int i = 0; i < pe; ++i) nvshmem_putmem_nbi(to, from, n, i);";
    EXPECT_THAT(code_after(body),
                HasSubstr("{ nvshmem_putmem_nbi(to, from, n, i); nvshmemx_flush(); }"));
    EXPECT_THAT(code_after(body, "--nvshmem-version 3.9.1"), Not(HasSubstr("flush")));
}

TEST(TmaDrains, NoBarrierGoesBetweenAWaitAndTheSignalThatEndsThePeersWait) {
    const std::string wait =
        "if (threadIdx.x == 64) nvshmem_signal_wait_until(flag, NVSHMEM_CMP_EQ, 1); ";
    EXPECT_THAT(code_after(block_put + wait + "if (threadIdx.x == 0) " + signal_peer),
                HasSubstr(block_put + drain + wait + "if (threadIdx.x == 0) " + signal_peer));
}

TEST(TmaDrains, AReturnIsReleasedThoughTodaysLaunchNeverTakesIt) {
    EXPECT_THAT(code_after(block_put + "if (pe == 0) return; " + block_put),
                HasSubstr("if (pe == 0) { " + drain + release + "return; }"));
}

TEST(TmaDrains, TheReleaseComesBeforeAClosingReturn) {
    EXPECT_THAT(code_after(block_put + "return;"), HasSubstr(drain + release + "return; }"));
}

TEST(TmaDrains, APutInAReturnComesBeforeTheRelease) {
    EXPECT_THAT(code_after("return " + block_put),
                HasSubstr(block_put + drain + release + "return; }"));
}

TEST(TmaDrains, AReleaseMustHaveTheConditionOfItsGive) {
    const auto state_with = [](const std::string& condition) {
        return patched(kernel_with("__shared__ char lent[32768];\nif (pe > 0) "
                                   "nvshmemx_give_smem(lent, 32768);\n" +
                                   block_put + drain + "if (" + condition + ") " + release))
            .report["state"];
    };
    EXPECT_EQ(state_with("pe > 0"), "prepared");
    EXPECT_EQ(state_with("n > 0"), "repairable");
}

TEST(TmaDrains, ThreadsMayPartAfterTheLastPutButNotBeforeIt) {
    const std::string part = "if (threadIdx.x != 0) return; ";
    EXPECT_THAT(code_after(block_put + part + signal_peer),
                HasSubstr(block_put + drain + release + part));
    EXPECT_THAT(patched(kernel_with(part + "nvshmem_putmem(to, from, n, pe);")).ids("blockers"),
                ElementsAre("divergent-exit"));
}

TEST(TmaDrains, ASharedSourceIsFencedAndFlushed) {
    const std::string code = code_after(
        "__shared__ char tile[128];\nfor (int i = 0; i < pe; ++i) {\ntile[threadIdx.x] = i;\n"
        "nvshmemx_putmem_nbi_block(to, tile, 128, pe);\n}");
    EXPECT_THAT(
        code, HasSubstr(R"(asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); #endif )"
                        "nvshmemx_putmem_nbi_block(to, tile, 128, pe); nvshmemx_flush_block(); }"));
    EXPECT_THAT(code, HasSubstr("NVSHMEMX_SMEM_BARRIERS_ONLY"));
}

const std::string copy_and_put =
    "__shared__ char tile[1024];\nfor (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = "
    "i;\n__syncthreads();\n"
    "for (int i = threadIdx.x; i < 1024; i += blockDim.x) from[n + i] = "
    "tile[i];\n__syncthreads();\n"
    "nvshmemx_putmem_block(to, from + n, 1024, pe);";

TEST(TmaDirect, AParameterKeepsItsCopyUntilTheUserSaysThatNothingSeesIt) {
    const auto expect = [](const std::string& flags, bool is_direct, bool has_copy,
                           const char* finding) {
        const Patched result =
            patched(kernel_with(copy_and_put), flags + " --peers mapped --assume n=0");
        EXPECT_EQ(contains(result.code(), "(to, tile, 1024, pe)"), is_direct) << flags;
        EXPECT_EQ(contains(result.code(), "__shared__ __align__(16) char tile"), is_direct)
            << flags;
        EXPECT_EQ(contains(result.code(), "from[n + i] = tile[i];"), has_copy) << flags;
        EXPECT_EQ(includes(result.ids("findings"), finding), !is_direct) << flags;
    };
    expect("", false, true, "tma-direct-candidate");
    expect("--direct", false, true, "tma-direct-question");
    expect("--direct --keep-buffer from", true, true, "tma-direct-question");
    expect("--direct --private-buffer from", true, false, "tma-direct-question");
}

TEST(TmaDirect, ACopyThatTheKernelReadsStaysWhateverTheUserSays) {
    const std::string code =
        code_after(copy_and_put + "\nflag[0] = from[3];", "--direct --private-buffer from");
    EXPECT_THAT(code, HasSubstr("from[n + i] = tile[i];"));
    EXPECT_THAT(code, HasSubstr("(to, tile, 1024, pe)"));
}

TEST(TmaDirect, OnlyAnExactCopyOfThePutsRangeCounts) {
    const std::pair<const char*, const char*> changes[] = {
        {"from + n, 1024", "from + n, 2048"},
        {"from + n, 1024", "from, 1024"},
        {"from[n + i] = tile[i]", "from[n + i] = tile[1023 - i]"},
        {"from[n + i] = tile[i]", "from[n + 2 * i] = tile[i]"},
        {"from[n + i] = tile[i]", "from[n + i] += tile[i]"},
        {"blockDim.x) from", "256) from"},
        {"char tile", "float tile"},
        {"nvshmemx_putmem_block", "tile[0] = 0;\nnvshmemx_putmem_block"}};
    for (const auto& [before, after] : changes) {
        std::string body = copy_and_put;
        body.replace(body.find(before), std::string_view(before).size(), after);
        const Patched result = patched(kernel_with(body), "--direct --private-buffer from");
        EXPECT_THAT(result.ids("findings"), testing::Contains("tma-no-direct-candidate")) << after;
        EXPECT_THAT(result.code(), Not(HasSubstr("(to, tile"))) << after;
    }
}

}  // namespace
}  // namespace shmemtune::test
