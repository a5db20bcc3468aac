#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/cli.h"
#include "helpers/pastes.h"
#include "helpers/temp_folder.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;

/// The body starts on line 2. Beside it stands a kernel that must play no part.
Reply transport_for(const std::string& body, const std::string& launch,
                    const std::string& flags = "--kernel k") {
    const TempFolder folder;
    const std::string file = folder.write(
        "k.cu", "__global__ void k(long* d, long* s, int n, int pe) {\n" + body +
                    "\n}\n"
                    "__global__ void other(long* d) { nvshmem_long_p(d + threadIdx.x, 1, 0); }\n"
                    "void run(long* d, long* s, int n, int grid) { k<<<" +
                    launch + ">>>(d, s, n, 1); other<<<128, 256>>>(d); }\n");
    return ask("transport", infiniband_node({"04", "40"}),
               "--nvshmem-version 3.9.1 --plugins ibrc,ibgda --source " + file + " " + flags);
}

nlohmann::json choice_for(const std::string& body, const std::string& launch,
                          const std::string& flags = "") {
    return transport_for(body, launch, "--kernel k " + flags).json()["recommendation"];
}

const std::string leaders = "if (threadIdx.x % 32 == 0) nvshmem_putmem_nbi(d, s, 8, pe);";

TEST(SourceWorkload, WarpLeadersOfManyCtasGetAGpuPathWithTheirLineCited) {
    const auto advice = transport_for(leaders, "128, 256").json();
    EXPECT_EQ(advice["recommendation"], "ibgda");
    EXPECT_EQ(advice["fit"]["signals"][0]["evidence"][0]["line"], 2);
    EXPECT_THAT(advice["fit"].dump(), HasSubstr("1024 callers"));
}

TEST(SourceWorkload, OneThreadOrPackedTrafficGetsTheProxy) {
    EXPECT_EQ(choice_for("nvshmem_putmem(d, s, 65536, pe);", "1, 1"), "ibrc");
    EXPECT_EQ(
        choice_for("s[threadIdx.x] = n; __syncthreads(); nvshmemx_putmem_block(d, s, 64, pe);",
                   "1, 1024"),
        "ibrc");
    EXPECT_EQ(choice_for("s[threadIdx.x] = n; __syncthreads(); if (!threadIdx.x) nvshmem_putmem(d, "
                         "s, 16384, pe);\n"
                         "if (threadIdx.x < 8) nvshmem_long_p(d, 1, threadIdx.x);",
                         "128, 256"),
              "ibrc");
}

TEST(SourceWorkload, AQuietAfterEachPutIsNotParallel) {
    EXPECT_EQ(
        choice_for("for (int i = 0; i < n; ++i) { " + leaders + " } nvshmem_quiet();", "128, 256"),
        "ibgda");
    EXPECT_EQ(
        choice_for("for (int i = 0; i < n; ++i) { " + leaders + " nvshmem_quiet(); }", "128, 256"),
        "ibrc");
}

TEST(SourceWorkload, WhatIsNotAConstantIsUnknownUntilAssumed) {
    const std::string body = "if (threadIdx.x == 0) nvshmem_long_put_nbi(d, s, n, pe);";
    const auto open = transport_for(body, "grid, 256").json();
    EXPECT_EQ(open["recommendation"], "ibrc");
    EXPECT_THAT(open["unknowns"].dump(), HasSubstr("--assume"));
    EXPECT_EQ(choice_for(body, "grid, 256", "--assume n=4,grid=128"), "ibgda");
    EXPECT_EQ(choice_for(body, "grid, 256", "--assume n=8192,grid=128"), "ibrc");
}

TEST(SourceWorkload, ABoundOnTheCallersCountsOnlyWhereWorkFillsIt) {
    const auto guarded = [](const std::string& guard) {
        return transport_for("int t = blockIdx.x * blockDim.x + threadIdx.x; " + guard +
                                 " nvshmem_long_p(d, 1, pe);",
                             "128, 256")
            .json();
    };
    for (const char* guard :
         {"if (t < n)", "if (t >= n) return;", "for (int i = t; i < n; i += 32768)"}) {
        EXPECT_EQ(guarded(guard)["recommendation"], "ibgda") << guard;
        EXPECT_THAT(guarded(guard)["fit"].dump(), HasSubstr("up to 32768"));
    }
    for (const char* guard : {"if (t < nvshmem_n_pes())", "if (t == n)",
                              "if (!(blockIdx.x | threadIdx.x))", "if (t == LEADER)"}) {
        EXPECT_EQ(guarded(guard)["recommendation"], "ibrc") << guard;
    }
    EXPECT_EQ(guarded("if (t == LEADER)")["confidence"], "low");
}

TEST(SourceWorkload, DeepEpsOwnCallsNeedIbgda) {
    const std::string body =
        "extern __device__ void nvshmemi_ibgda_quiet(int, int); nvshmemi_ibgda_quiet(pe, 0);";
    EXPECT_EQ(choice_for(body, "1, 1"), "ibgda");
    EXPECT_THAT(transport_for(body, "1, 1", "--kernel k --require ibrc").err,
                HasSubstr("k.cu:2 calls IBGDA"));
}

TEST(SourceWorkload, TheKernelMustBeClear) {
    EXPECT_THAT(transport_for(leaders, "1, 32", "").err, HasSubstr("--kernel one of k or other"));
    EXPECT_EQ(choice_for("SEND;", "128, 256", "-- '-DSEND=nvshmem_long_p(d, 1, pe)'"), "ibgda");
}

}  // namespace
}  // namespace shmemtune::test
