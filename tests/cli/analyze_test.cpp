#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/cli.h"
#include "helpers/temp_folder.h"

namespace shmemtune::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr auto ring = R"(#include <nvshmem.h>
namespace app {
template <int Rounds>
__global__ void ring(float* to, float* from, int n, bool echo) {
    for (int i = 0; i < Rounds; ++i)
        if (threadIdx.x % 32 == 0) nvshmem_float_put_nbi(to, from, n, 1);
    if (echo) nvshmem_float_p(to, 1, 0);
    if (threadIdx.x % 32 == 0) nvshmem_quiet();
}
}
__global__ void idle() {}
__device__ void spare(int* flag) { nvshmem_int_p(flag, 1, 0); }
void host(float* to, float* from, int count, cudaStream_t stream) {
    app::ring<2><<<8, 128, 0, stream>>>(to, from, count, false);
    app::ring<3><<<8, 128, 0, stream>>>(to, from, count, false);
    nvshmemx_barrier_all_on_stream(stream);
}
)";

constexpr auto divergent = R"(__global__ void k(int* a) {
    if (threadIdx.x == 0)
        nvshmemx_int_put_block(a, a + 4096, 4096, 1);
}
void host(int* a) { k<<<1, 64>>>(a); }
)";

class Analyze : public testing::Test {
protected:
    Reply analyze(const std::string& source, const std::string& flags = "") {
        path = folder.write("a.cu", source);
        return Cli().run("analyze " + path + " " + flags);
    }

    TempFolder folder;
    std::string path;
};

TEST_F(Analyze, JsonHoldsEveryKernelAndCall) {
    const Reply reply = analyze(ring, "--format json --assume n=16");
    EXPECT_EQ(reply.status, 0);
    const auto json = reply.json();
    EXPECT_EQ(json["schema"], "shmemtune/analyze/1");
    ASSERT_EQ(json["kernels"].size(), 3);
    for (const auto& kernel : json["kernels"]) {
        EXPECT_EQ(kernel["tma_relevant"], kernel["name"] == "ring");
        EXPECT_EQ(kernel["calls"].size(), kernel["name"] == "ring" ? 3 : 0);
        if (kernel["name"] != "ring") continue;
        const auto& put = kernel["calls"][0];
        EXPECT_EQ(put["api"], "nvshmem_float_put_nbi");
        EXPECT_EQ(put["file"], path);
        EXPECT_EQ(put["line"], 6);
        EXPECT_EQ(put["scope"], "thread");
        EXPECT_EQ(put["bytes"], 64);
        EXPECT_EQ(put["callers_per_cta"], 4);
        EXPECT_EQ(put["most_ctas"], 8);
        EXPECT_EQ(put["completed_by"][0]["line"], 8);
        EXPECT_EQ(kernel["calls"][1]["ruled_out"], true);
        EXPECT_EQ(kernel["launches"][0]["calls_beside"][0]["scope"], "stream");
    }
    EXPECT_EQ(json["unreached_calls"][0]["line"], 12);
}

TEST_F(Analyze, TextFoldsInstantiations) {
    const std::string text = analyze(ring).prose();
    EXPECT_THAT(text, HasSubstr("2 instantiations"));
    EXPECT_THAT(text, HasSubstr("issued by: lane 0 of each warp (4 callers per CTA), in 8 CTAs - "
                                "bytes: `n * 4` - memory: global to global"));
    EXPECT_THAT(text, HasSubstr("`nvshmem_quiet` at line 8, by lane 0 of each warp"));
    EXPECT_THAT(text, HasSubstr("never runs"));
    EXPECT_THAT(text, HasSubstr("Calls with no known kernel"));
}

TEST_F(Analyze, NamesTheConditionThatLeavesIssuersOpen) {
    const std::string source = R"(__global__ void k(int* a, int n) {
        for (int i = threadIdx.x; i < n; i += blockDim.x) nvshmem_int_p(a + i, 1, 0); })";
    EXPECT_THAT(analyze(source).prose(), HasSubstr("which threads depends on: `i < n` at line 2"));
    EXPECT_THAT(analyze(source, "--assume n=8,blockDim.x=64").prose(),
                HasSubstr("issued by: threads 0-7 (8 callers per CTA)"));
}

TEST_F(Analyze, ReadsTheVersionFromAPrefix) {
    folder.write("nvshmem/include/nvshmem.h", "");
    folder.write("nvshmem/lib/libnvshmem_host.so.3.8.0", "");
    const std::string flags = "--prefix " + folder.path() + "/nvshmem --nvshmem-version ";
    EXPECT_EQ(analyze(ring, flags + "3.8").status, 0);
    EXPECT_THAT(analyze(ring, flags + "3.9.1").err, HasSubstr("--prefix holds 3.8.0"));
}

TEST_F(Analyze, SelectsKernelsByAnyFormOfTheirName) {
    const auto count = [&](const std::string& name) {
        return analyze(ring, "--format json --kernel '" + name + "'").json()["kernels"].size();
    };
    EXPECT_EQ(count("ring"), 2);
    EXPECT_EQ(count("app::ring"), 2);
    EXPECT_EQ(count("ring< 3 >"), 1);
    const Reply typo = analyze(ring, "--kernel rign");
    EXPECT_EQ(typo.status, 2);
    EXPECT_THAT(typo.err, HasSubstr("did you mean ring?"));
    EXPECT_THAT(analyze(ring, "--kernel 'ring<4>'").err, HasSubstr("app::ring<3>"));
}

TEST_F(Analyze, FindingsComeFirstInTheCompilersForm) {
    const Reply reply = analyze(divergent);
    EXPECT_EQ(reply.status, 1);
    EXPECT_THAT(reply.out, StartsWith(path + ":3:9: error: "));
    EXPECT_THAT(reply.out, HasSubstr("]\n" + path + ":3:9: note: "));
}

TEST_F(Analyze, SarifHasRulesLevelsAndRegions) {
    const auto log = analyze(divergent, "--format sarif").json();
    EXPECT_EQ(log["version"], "2.1.0");
    const auto& result = log["runs"][0]["results"].at(0);
    const auto& rules = log["runs"][0]["tool"]["driver"]["rules"];
    EXPECT_EQ(rules[result["ruleIndex"].get<int>()]["id"], result["ruleId"]);
    EXPECT_EQ(result["level"], "error");
    EXPECT_THAT(result["message"]["text"].get<std::string>(), HasSubstr("the data. Fix: Make"));
    EXPECT_EQ(log["runs"][0]["columnKind"], "unicodeCodePoints");
    const auto& location = result["locations"][0]["physicalLocation"];
    EXPECT_EQ(location["artifactLocation"]["uri"], "file://" + path);
    EXPECT_EQ(location["region"]["startLine"], 3);
    EXPECT_EQ(Cli().run("probe --format sarif").status, 2);
}

TEST_F(Analyze, SaysWhatASkippedBranchHides) {
    const std::string source =
        "__global__ void k(int* a) {\n#ifdef SEND\nnvshmem_int_p(a, 1, 0);\n#endif\n}\n";
    EXPECT_THAT(analyze(source).out, testing::ContainsRegex("warning: .*SEND.*skipped-code"));
    EXPECT_EQ(analyze(source, "--format json -- -DSEND").json()["kernels"][0]["calls"].size(), 1);
}

TEST_F(Analyze, TakesEachFilesFlagsFromNvccsCommands) {
    folder.write("my include/send.cuh", R"(__global__ void NAME(int* a) {
        nvshmem_int_put(a, a, COUNT * SCALE, __CUDA_ARCH__); })");
    const std::string first = folder.write("src/first.cu", "#include <send.cuh>");
    const std::string second = folder.write("src/second.cu", "#include <send.cuh>");
    folder.write("build/includes_CUDA.rsp", "-I\"../my include\" -isystem /no/cuda/include");
    const nlohmann::json database{
        {{"directory", folder.path() + "/build"},
         {"file", first},
         {"command",
          "/no/cuda/bin/nvcc -forward-unknown-to-host-compiler -ccbin g++ -DNAME=one -DCOUNT=4 "
          "--options-file includes_CUDA.rsp -std=c++20 "
          "\"--generate-code=arch=compute_100,code=[compute_100,sm_100]\" -Xcompiler=-fPIC "
          "--expt-relaxed-constexpr -x cu -rdc=true -c " +
              first + " -o first.o"}},
        {{"directory", folder.path() + "/src"},
         {"file", "second.cu"},
         {"arguments",
          {"nvcc", "-I", "../my include", "-DNAME=two,COUNT=8", "-arch", "sm_80", "-dc",
           "second.cu"}}}};
    folder.write("build/compile_commands.json", database.dump());
    const std::string command =
        "analyze " + first + " " + second + " --format json -p " + folder.path() + "/build";

    const auto kernels = Cli().run(command + " -- -DSCALE=2").json()["kernels"];
    ASSERT_EQ(kernels.size(), 2);
    EXPECT_EQ(kernels[0]["name"], "one");
    EXPECT_EQ(kernels[0]["calls"][0]["bytes"], 32);
    EXPECT_EQ(kernels[0]["calls"][0]["peer"]["value"], 1000);
    EXPECT_EQ(kernels[1]["name"], "two");
    EXPECT_EQ(kernels[1]["calls"][0]["bytes"], 64);
    EXPECT_EQ(kernels[1]["calls"][0]["peer"]["value"], 800);
    const auto stated = Cli().run(command + " --arch sm_90 -- -DSCALE=2").json()["kernels"];
    EXPECT_EQ(stated[0]["calls"][0]["peer"]["value"], 900);
    EXPECT_THAT(analyze(ring, "-p " + folder.path() + "/build").err, HasSubstr("has no entry"));
}

TEST_F(Analyze, ARefusedFileDoesNotLoseTheOthers) {
    const std::string missing = folder.path() + "/missing.cu";
    const std::string other = folder.write("b.cu", "__global__ void last() {}");
    const Reply reply = analyze(ring, missing + " " + other + " --format json");
    EXPECT_EQ(reply.status, 1);
    EXPECT_EQ(reply.finding_ids().at(0), "unreadable-source");
    EXPECT_EQ(reply.json()["kernels"].at(3)["name"], "last");
    EXPECT_EQ(Cli().run("analyze " + missing).status, 2);
}

TEST_F(Analyze, NotesAnAssumptionThatNamesNothing) {
    const auto ids = [&](const std::string& flag) {
        return analyze(ring, "--format json --assume " + flag).finding_ids();
    };
    EXPECT_THAT(ids("m=4"), Contains("unused-assumption"));
    EXPECT_THAT(ids("count=4"), Not(Contains("unused-assumption")));
}

TEST_F(Analyze, RefusesWrongFlags) {
    for (const std::string flags :
         {"--assume n", "--assume n=4k", "--assume n=1,n=2", "--arch hopper",
          "--nvshmem-version new", "--transport pigeon", "--prefix /dev/null"}) {
        const Reply reply = analyze(ring, flags);
        EXPECT_EQ(reply.status, 2) << flags;
        EXPECT_THAT(reply.err, HasSubstr(flags.substr(0, flags.find(' '))));
    }
    EXPECT_EQ(Cli().run("analyze").status, 2);
}

}  // namespace
}  // namespace shmemtune::test
