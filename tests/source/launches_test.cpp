#include <gmock/gmock.h>

#include "helpers/source.h"
#include "support/format.h"

namespace shmemtune::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string kernels = R"(
    __global__ void a(int* p, int n) {}
    __global__ void b(int* p, int n) {}
)";

std::string show(const HostValue& value) {
    return value.number ? std::to_string(*value.number) : value.text;
}

std::string show(const std::array<HostValue, 3>& size) {
    return show(size[0]) + "x" + show(size[1]) + "x" + show(size[2]);
}

std::vector<std::string> launches(const std::string& host_code) {
    const SourceFile file = parse_cuda(kernels + host_code);
    for (const Gap& gap : file.gaps) ADD_FAILURE() << gap.message;
    std::vector<std::string> lines;
    for (const Kernel& kernel : file.kernels) {
        for (const LaunchSite& site : kernel.launches) {
            std::string line =
                formatted("{}{} {} {} {} {}", kernel.name, site.may_be_another_kernel ? "?" : "",
                          site.form, show(site.grid), show(site.block), show(site.shared_bytes));
            for (const HostValue& argument : site.arguments) line += " " + show(argument);
            lines.push_back(line + (site.is_cooperative ? " cooperative" : ""));
        }
    }
    return lines;
}

TEST(Launches, EvaluatesLocalsAndDim3) {
    EXPECT_THAT(launches(R"(
        int blocks_for(int n) { return (n + 255) / 256; }
        void run(int* p, int rows) {
            int n = 1024;
            dim3 block(32, 4);
            block.z = 2;
            a<<<dim3(blocks_for(n), rows), block, n * sizeof(int)>>>(p, n);
        })"),
                ElementsAre("a <<<>>> 4xrowsx1 32x4x2 4096 p 1024"));
}

TEST(Launches, ForgetsWhatMayHaveChanged) {
    EXPECT_THAT(launches(R"(
        void read_option(int*);
        void run(int* p, bool wide) {
            int grid = 1, block = 32, n = 8, bytes = 0;
            if (wide) block = 64;
            read_option(&bytes);
            for (int i = 0; i < 4; ++i) { a<<<grid, block, bytes>>>(p, n); n *= 2; }
        })"),
                ElementsAre("a <<<>>> 1x1x1 blockx1x1 bytes p n"));
}

TEST(Launches, ForgetsWhatAMethodACalleeOrAGotoMayHaveChanged) {
    EXPECT_THAT(launches(R"(
        struct Options { int threads; void parse(); };
        int ctas;
        void configure();
        void run(int* p, bool skip) {
            Options options{128};
            options.parse();
            ctas = 4;
            configure();
            int n = 1, bytes = 260;
            if (skip) goto start;
            n = 2;
        start:
            a<<<ctas, options.threads, (uint8_t)bytes>>>(p, n);
        })"),
                ElementsAre("a <<<>>> ctasx1x1 options.threadsx1x1 4 p n"));
}

const std::string starter = "void start(int* p, dim3 grid, int n) { a<<<grid, 2 * n>>>(p, n); }\n";

TEST(Launches, TracesWhatAllCallersPass) {
    EXPECT_THAT(launches("static " + starter + R"(
        namespace { void step(int* p, int rows, int n) { start(p, dim3(rows, 3), n); } }
        void run(int* p) { step(p, 5, 64); step(p, 6, 64); })"),
                ElementsAre("a <<<>>> grid.xx3x1 128x1x1 0 p 64"));
    EXPECT_THAT(launches(starter + "int main() { start(new int, 8, 16); }"),
                ElementsAre("a <<<>>> 8x1x1 32x1x1 0 p 16"));
}

TEST(Launches, TracesNothingWhereACallerMayBeHidden) {
    const std::string call = "void run(int* p) { start(p, 8, 16); }\n";
    for (const std::string& code :
         {starter + call, "static " + starter + call + "auto* hook = start;",
          "static " + starter + call + "#ifdef MORE\nvoid more() { start(0, 1, 1); }\n#endif\n",
          "static " + starter + call + "void more() { for (auto x : 5) start(0, x, x); }",
          "struct Job { virtual " + starter + call + "}; int main() { Job().start(0, 8, 16); }"}) {
        EXPECT_THAT(launches(code), ElementsAre("a <<<>>> grid.xxgrid.yxgrid.z 2 * nx1x1 0 p n"))
            << code;
    }
}

TEST(Launches, FollowsPointersAndTernaries) {
    EXPECT_THAT(launches(R"(void run(int* p, bool first) {
            auto f = first ? a : b;
            f<<<1, 1>>>(p, 0);
            f = b;
            f<<<2, 1>>>(p, 0);
        })"),
                ElementsAre("a? <<<>>> 1x1x1 1x1x1 0 p 0", "b? <<<>>> 1x1x1 1x1x1 0 p 0",
                            "b <<<>>> 2x1x1 1x1x1 0 p 0"));
}

TEST(Launches, ReadsArgumentArrays) {
    EXPECT_THAT(launches(R"(void run(int* p, cudaStream_t s) {
            int n = 5;
            void* args[] = {&p, &n};
            nvshmemx_collective_launch((const void*)a, 2, 64, args, 16, s);
            cudaLaunchKernel((void*)&a, 3, 64, args, 0, s);
            cudaLaunchCooperativeKernel(b, 4, 64, args);
        })"),
                ElementsAre("a nvshmemx_collective_launch 2x1x1 64x1x1 16 p 5 cooperative",
                            "a cudaLaunchKernel 3x1x1 64x1x1 0 p 5",
                            "b cudaLaunchCooperativeKernel 4x1x1 64x1x1 0 p 5 cooperative"));
}

TEST(Launches, ReadsConfigurationStructs) {
    EXPECT_THAT(launches(R"(
        #define SET_UP(grid, block) cudaLaunchConfig_t config = {grid, block, 0, 0, nullptr, 0}; \
            cudaLaunchAttribute wanted[1]; wanted[0].id = cudaLaunchAttributeCooperative; \
            wanted[0].val.cooperative = 1; config.attrs = wanted; config.numAttrs = 1
        void run(int* p, void** args) {
            SET_UP(8, 128);
            config.dynamicSmemBytes = 512;
            cudaLaunchKernelEx(&config, a, p, 3);
            nvshmemx_collective_launch_attr_t attr = {};
            attr.cuda_config.gridDim = dim3(2, 2);
            attr.cuda_config.blockDim.x = 32;
            nvshmemx_collective_launch_attr(&attr, (void*)b, args);
        })"),
                ElementsAre("a cudaLaunchKernelEx 8x1x1 128x1x1 512 p 3 cooperative",
                            "b nvshmemx_collective_launch_attr 2x2x1 32x1x1 0 cooperative"));
}

TEST(Launches, FollowsWrappersAndGenericLambdas) {
    EXPECT_THAT(launches(R"(
        template <class K, class... As> void start(K kernel, int grid, As... args) {
            kernel<<<grid, 256>>>(args...);
        }
        template <class F> void with_width(F f) { f(std::integral_constant<int, 96>{}); }
        void run(int* p) {
            start(a, 7, p, 1);
            with_width([&](auto width) { b<<<1, decltype(width)::value>>>(p, 2); });
        })"),
                ElementsAre("a start 7x1x1 256x1x1 0 p 1", "b <<<>>> 1x1x1 96x1x1 0 p 2"));
}

TEST(Launches, ListsTheCallsThatBearOnALaunch) {
    const SourceFile file = parse_cuda(kernels + R"(
        __device__ void unused() { nvshmem_quiet(); }
        void run(int* p, int* other, cudaStream_t s, cudaStream_t t) {
            for (int i = 0; i < 9; ++i) {
                a<<<1, 1, 0, s>>>(p, 0);
                nvshmemx_putmem_on_stream(p, p, 64, 1, t);
                nvshmemx_putmem_on_stream(other, other, 8, 1, t);
                nvshmemx_quiet_on_stream(s);
            }
        })");
    const LaunchSite& site = file.kernels.at(0).launches.at(0);
    EXPECT_EQ(site.function, "run");
    EXPECT_EQ(site.loop_depth, 1);
    ASSERT_EQ(site.calls_beside.size(), 2U);
    EXPECT_EQ(site.calls_beside[0].arguments.at(2).number, 64);
    EXPECT_EQ(site.calls_beside[1].api.name, "nvshmemx_quiet_on_stream");
    EXPECT_EQ(file.host_calls.size(), 3U);
    ASSERT_EQ(file.unreached_calls.size(), 1U);
    EXPECT_EQ(file.unreached_calls[0].function, "unused");
    EXPECT_THAT(file.kernels.at(1).launches, IsEmpty());
}

TEST(Launches, ReadsFromTheTokensWhatClangRefuses) {
    const SourceFile file = parse_cuda(kernels + "void run(int* p) { a<<<{2, 3}, 64>>>(p, 1); }");
    EXPECT_EQ(show(file.kernels.at(0).launches.at(0).grid), "2x3x1");
    EXPECT_EQ(file.gaps.at(0).id, "partial-launch");
}

TEST(Launches, ReportsThoseThatItCannotFollow) {
    const auto gap = [](const std::string& code) {
        return parse_cuda(kernels + code).gaps.at(0).id;
    };
    EXPECT_EQ(gap("void run(void* f) { cudaLaunchKernel(f, 1, 1, 0); }"), "lost-launch");
    EXPECT_EQ(gap("void start(void*); void run() { start((void*)a); }"), "lost-launch");
    EXPECT_EQ(gap("void run(CUfunction f) { cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0); }"),
              "driver-launch");
}

}  // namespace
}  // namespace shmemtune::test
