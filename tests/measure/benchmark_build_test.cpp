#include "measure/build/benchmark_build.h"

#include <gmock/gmock.h>

#include <set>

#include "helpers/bench_site.h"
#include "helpers/wheels.h"
#include "measure/build/benchmark_sources.h"
#include "measure/catalogue/own_tests.h"
#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;

void install_fake_nvshmem(const TempFolder& folder) {
    for (const char* file : {"include/nvshmem.h", "include/non_abi/nvshmem_build_options.h",
                             "lib/libnvshmem_device.a", "lib/libnvshmem_host.so.3"}) {
        folder.write(std::string("nvshmem/") + file, "first");
    }
}

TEST(BenchmarkBuild, TheCacheFollowsContentAndNotTheVersion) {
    const TempFolder folder;
    install_fake_nvshmem(folder);
    FakeRunner runner;
    Toolchain toolchain = find_nvshmem(folder.path() + "/nvshmem", {}, runner);
    std::set<std::string> places;
    const auto is_new = [&](const char* architecture = "sm_90") {
        return places.insert(cached_benchmark(toolchain, architecture, {{"HOME", "/h"}})).second;
    };
    EXPECT_TRUE(is_new());
    folder.write("nvshmem/include/zlib.h", "another package's");
    EXPECT_FALSE(is_new());
    EXPECT_TRUE(is_new("sm_100"));
    folder.write("nvshmem/include/non_abi/nvshmem_build_options.h", "other");
    EXPECT_TRUE(is_new());
    folder.write("nvshmem/lib/libnvshmem_device.a", "other");
    EXPECT_TRUE(is_new());
    toolchain.only_operation = "put";
    EXPECT_TRUE(is_new());
    toolchain.nvcc_version = "13.1";
    EXPECT_TRUE(is_new());
}

TEST(BenchmarkBuild, ItIsBuiltOnceAndAFailureLeavesNothingCached) {
    const BenchSite site;
    install_fake_nvshmem(site.folder);
    const auto with_compiler = [&](const std::string& body) {
        site.folder.write_script(
            "cuda/bin/nvcc",
            formatted("#!/bin/sh\n[ $1 = --version ] && exit\necho \"$*\" >>{}/builds\n{}",
                      site.folder.path(), body));
        return site.shell(
            "CUDA_HOME=cuda shmemtune bench p_latency --prefix nvshmem --format json");
    };
    EXPECT_THAT(with_compiler("echo 'ld: cannot find -lx'; echo 'error: no good'; exit 1")
                    .json()["findings"][0]["message"]
                    .get<std::string>(),
                testing::AllOf(HasSubstr("cannot find -lx"), HasSubstr("no good")));
    EXPECT_EQ(with_compiler("cp " + stand_in + " shmemtune-benchmark").status, 0);
    EXPECT_EQ(with_compiler("exit 1").status, 0);
    EXPECT_EQ(site.shell("grep -c -e -arch=sm_90 builds").out, "2\n");
}

TEST(BenchmarkBuild, AMissingToolSaysHowToInstallIt) {
    FakeRunner runner;
    Toolchain toolchain;
    const TempFolder empty;
    EXPECT_THAT([&] { find_nvshmem(empty.path(), {}, runner); },
                testing::ThrowsMessage<UserError>(HasSubstr("pip install nvidia-nvshmem")));
    EXPECT_THAT([&] { find_nvcc(toolchain, {}, runner); },
                testing::ThrowsMessage<UserError>(HasSubstr("cuda-nvcc")));
}

TEST(BenchmarkBuild, TheProgramHasEveryTestOfTheCatalogue) {
    const auto main = std::ranges::find(benchmark_sources(), "main.cu", &EmbeddedFile::name);
    for (const OwnTest& test : own_tests())
        EXPECT_TRUE(contains(main->text, formatted("{{\"{}\",", test.name))) << test.name;
    for (const Suite& suite : suites()) EXPECT_TRUE(own_run(suite.name, {})) << suite.name;
}

class RealCompiler : public testing::TestWithParam<const char*> {};

TEST_P(RealCompiler, BuildsTheBenchmarkAgainstTheWheel) {
    const std::string site = wheel_site(GetParam());
    if (site.empty()) GTEST_SKIP() << "the wheel is not installed; scripts/test installs it";
    const TempFolder cache;
    Variables environment = process_environment();
    environment["XDG_CACHE_HOME"] = cache.path();
    environment["NVCC_APPEND_FLAGS"] = "-Werror all-warnings";
    environment.erase("LIBRARY_PATH");  // It may lead to another CUDA than the wheels'.
    SystemCommandRunner runner(environment);
    Toolchain toolchain = find_nvshmem(site, environment, runner);
    find_nvcc(toolchain, environment, runner);
    const std::string program = cached_benchmark(toolchain, "sm_90", environment);
    build_benchmarks({{program, toolchain}}, "sm_90", environment, {});
    // It starts, finds its own NVSHMEM, and stops before it needs a GPU.
    EXPECT_THAT(run_shell(shell_quote(program)).output, HasSubstr("reason=no test is named"));
}

// One for each branch in the source: no TMA, TMA, and TMA with the 3.9 calls.
INSTANTIATE_TEST_SUITE_P(Wheels, RealCompiler, testing::Values("3.4.5", "3.7.2", "3.9.1"));

}  // namespace
}  // namespace shmemtune::test
