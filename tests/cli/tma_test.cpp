#include "helpers/tma.h"

#include "cli/verify_options.h"
#include "helpers/property.h"
#include "support/diff.h"
#include "support/format.h"

namespace shmemtune::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string one_put = "    nvshmemx_putmem_nbi_block(to, from, n, pe);";

std::string with_host(const std::string& host, const std::string& kernel = "") {
    return "#include <nvshmemx.h>\n__global__ void k(char* p, size_t n) {\n" + kernel +
           "    nvshmemx_putmem_block(p, p, n, 1);\n}\n" + host + "\n";
}

TEST(TmaCommand, ThePatchKeepsTheAuthorsStyleAndLineEnds) {
    const auto with_crlf = [](std::string_view text) {
        return "\xef\xbb\xbf" + join(split(text, '\n'), "\r\n");
    };
    const std::string head = "#include <nvshmem.h>\n";
    const std::string result = patched(with_crlf(head + R"(__global__ void k(char* p, int pe)
{
	nvshmemx_putmem_nbi_block(p, p, 65536, pe);
	if (pe == 0)
		return;
	nvshmem_quiet();
}
void check(cudaError_t);
void run(char* p)
{
	check(cudaSetDevice(0));
	k<<<1, 64>>>(p, 1);
})"))
                                   .text;
    EXPECT_EQ(result, with_crlf(head + R"(#include <nvshmemx.h>
__global__ void k(char* p, int pe)
{
	// Lend shared memory to NVSHMEM, so that it can move data by TMA.
	extern __shared__ __align__(128) char tma_smem[];
	nvshmemx_give_smem(tma_smem, nvshmemx_ask_smem(NVSHMEMX_SMEM_RECOMMENDED));
	__syncthreads();

	nvshmemx_putmem_nbi_block(p, p, 65536, pe);
	if (pe == 0)
	{
		nvshmem_quiet();
		__syncthreads();
		nvshmemx_release_smem();
		return;
	}
	nvshmem_quiet();
	__syncthreads();
	nvshmemx_release_smem();
}
void check(cudaError_t);
void run(char* p)
{
	check(cudaSetDevice(0));
	const size_t tma_bytes = nvshmemx_ask_smem(NVSHMEMX_SMEM_RECOMMENDED);
	check(cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize,
	                           tma_bytes));
	k<<<1, 64, tma_bytes>>>(p, 1);
})"));
}

TEST(TmaCommand, GitAppliesThePrintedPatchAndNothingElseWritesTheFile) {
    const TempFolder folder;
    const std::string source = kernel_with(one_put);
    folder.write("a dir/k.cu", source);
    const auto shell = [&](const std::string& script) {
        return run_shell(
            formatted("cd {} && t() {{ {} tma 'a dir/k.cu' --kernel k \"$@\"; }} && {}",
                      folder.path(), SHMEMTUNE_PATH, script));
    };
    ASSERT_EQ(shell("t && t --patch >k.diff").status, 0);
    EXPECT_EQ(folder.read("a dir/k.cu"), source);
    ASSERT_EQ(shell("git apply k.diff").status, 0);
    EXPECT_EQ(folder.read("a dir/k.cu"), patched(source).text);
    EXPECT_EQ(shell("t --patch >k.diff && test ! -s k.diff").status, 0);
}

TEST(TmaCommand, TheReportHasTheFieldsInOrder) {
    const TempFolder folder;
    const Reply reply = Cli().run("tma " + folder.write("k.cu", kernel_with(one_put)));
    EXPECT_THAT(reply.prose(),
                testing::ContainsRegex(
                    "Outcome: The application is prepared, but TMA benefit is unverified.*Changed "
                    "scope: Nothing yet.*"
                    "Selected path: NVSHMEM-managed GMEM staging.*Policy precondition: Set "
                    "NVSHMEM_TMA_POLICY=ENABLE before nvshmem_init.*"
                    "Eligibility:.*Operation constraints:.*Fallback:.*Unverified:.*3.7.0 or "
                    "newer.*Validation:"));
}

TEST(TmaCommand, EveryBlockerIsReportedAndTheFileStays) {
    const std::string source = kernel_with("nvshmem_char_p(to, 1, pe);");
    const Patched result = patched(
        source, "--nvshmem-version 3.6.5 --arch sm_86 --pes 4 --local-pes 1 -- -arch=sm_80");
    EXPECT_EQ(result.status, 3);
    EXPECT_EQ(result.text, source);
    EXPECT_EQ(result.report["outcome"], "TMA is not useful or not supported for this target");
    EXPECT_THAT(result.ids("blockers"),
                ElementsAre("nvshmem-too-old", "gpu-too-old", "build-too-old", "network-only-peers",
                            "no-eligible-call"));
}

TEST(TmaCommand, AKernelInAHeaderIsRefused) {
    const TempFolder folder;
    folder.write("k.cuh", kernel_with(one_put));
    const Reply reply = Cli().run("tma --kernel k --patch --format json " +
                                  folder.write("k.cu", "#include \"k.cuh\"\n"));
    EXPECT_EQ(reply.status, 3);
    EXPECT_THAT(reply.finding_ids(), Contains("kernel-in-header"));
}

TEST(TmaCommand, ASmallPutIsPatchedWithAWarningAndItsOccupancy) {
    const Patched result =
        patched(kernel_with("nvshmemx_putmem_block(to, from, 4096, pe);", "256"));
    EXPECT_THAT(result.ids("findings"), ElementsAre("tma-small-message"));
    const nlohmann::json& kernel = result.report["kernels"][0];
    EXPECT_EQ(kernel["calls"][0]["route"], "staged");
    EXPECT_EQ(kernel["occupancy"][0]["ctas_per_sm_before"], 8);
    EXPECT_EQ(kernel["occupancy"][0]["ctas_per_sm_after"], 3);
}

TEST(TmaCommand, AReviewFailsOnABrokenProtocolAndThePatchMendsIt) {
    const std::string source = kernel_with(
        "__shared__ char lent[32768];\nif (threadIdx.x == 0) nvshmemx_give_smem(lent, 32768);\n" +
        one_put);
    const TempFolder folder;
    const Reply review = Cli().run("tma --format json " + folder.write("k.cu", source));
    EXPECT_EQ(review.status, 1);
    EXPECT_THAT(review.finding_ids(), Contains("tma-partial-registration"));
    const Patched result = patched(source);
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(
        result.code(),
        HasSubstr(
            "[32768]; nvshmemx_give_smem(lent, 32768); nvshmemx_putmem_nbi_block(to, from, n, pe); "
            "nvshmem_quiet(); __syncthreads(); nvshmemx_release_smem(); }"));
}

TEST(TmaCommand, SeveralKernelsArePatchedOnlyIfEachIsNamedAndAllCanBe) {
    const std::string source = with_host(
        "__global__ void j(char* p) { nvshmemx_getmem_block(p, p, 65536, 1); }\n"
        "__global__ void all(char* p) { nvshmem_putmem(p, p, 65536, threadIdx.x); }\n"
        "void run(char* p) {\n    k<<<1, 64>>>(p, 64);\n    j<<<1, 64>>>(p);\n    all<<<1, "
        "64>>>(p);\n}");
    EXPECT_THAT(patched(source).code(), HasSubstr("j<<<1, 64>>>"));
    EXPECT_THAT(patched(source, "", "k,j").code(),
                testing::ContainsRegex("k<<<1, 64, tma_bytes>>>.*j<<<1, 64, tma_bytes2>>>"));
    const Patched refused = patched(source, "--kernel all");
    EXPECT_EQ(refused.text, source);
    EXPECT_EQ(refused.report["blockers"][0]["line"], 6);
}

TEST(TmaCommand, OneInstanceIsPatchedWhereAnotherCannotBe) {
    const std::string source =
        "template <bool ByWarp>\n__global__ void k(char* p) {\n"
        "    if (ByWarp) nvshmemx_putmem_warp(p, p, 65536, threadIdx.x / 32);\n"
        "    else nvshmemx_putmem_block(p, p, 65536, 1);\n}\n"
        "void run(char* p) {\n    k<true><<<1, 64>>>(p);\n    k<false><<<1, 64>>>(p);\n}\n";
    EXPECT_THAT(patched(source).ids("findings"), Contains("tma-one-instance"));
    const std::string code = patched(source, "", "'k<false>'").code();
    EXPECT_THAT(code, testing::ContainsRegex(
                          "if .!ByWarp. . extern __shared__.*if .!ByWarp. . nvshmem_quiet"));
    EXPECT_THAT(code, testing::ContainsRegex("k<true><<<1, 64>>>.*k<false><<<1, 64, tma_bytes>>>"));
}

TEST(TmaCommand, TheProofLooksForALoneInstanceUnderItsPlainName) {
    const TmaAdvice advice{.kernels = {{.name = "app::k<app::mode::block>"}}};
    EXPECT_THAT(verify_subject(advice, "", std::nullopt).kernels, ElementsAre("k"));
}

TEST(TmaLaunches, TheKernelsOwnDynamicMemoryComesFirstAndTheAuthorsLimitGrows) {
    const std::string code =
        patched(with_host("void run(char* p, int own) {\n"
                          "    cudaFuncSetAttribute(k, "
                          "cudaFuncAttributeMaxDynamicSharedMemorySize, own << 2);\n"
                          "    k<<<1, 64, own << 2>>>(p, own);\n}",
                          "    extern __shared__ int mine[];\n    mine[0] = 1;\n"))
            .code();
    EXPECT_THAT(code,
                HasSubstr("nvshmemx_give_smem(tma_smem + (launch_bytes - tma_bytes), tma_bytes);"));
    EXPECT_THAT(code, HasSubstr("((own << 2) + 127) / 128 * 128 + tma_bytes); k<<<1, 64, ((own << "
                                "2) + 127) / 128 * 128 + tma_bytes>>>"));
}

TEST(TmaLaunches, AConfigThatAnotherKernelSharesIsCopied) {
    const std::string code =
        patched(with_host(
                    "__global__ void other() {}\nvoid run(char* p) {\n    cudaLaunchConfig_t c = "
                    "{1, 64};\n    c.dynamicSmemBytes = 0;\n"
                    "    cudaLaunchKernelEx(&c, k, p, 64);\n    cudaLaunchKernelEx(&c, other);\n}"))
            .code();
    EXPECT_THAT(code, HasSubstr("c.dynamicSmemBytes = 0;"));
    EXPECT_THAT(code, HasSubstr("auto tma_config = c; tma_config.dynamicSmemBytes += tma_bytes;"));
    EXPECT_THAT(
        code,
        HasSubstr("cudaLaunchKernelEx(&tma_config, k, p, 64); cudaLaunchKernelEx(&c, other);"));
}

TEST(TmaLaunches, NoDeclarationIsPutWhereAGotoOrACaseWouldPassIt) {
    const std::string code =
        patched(
            with_host("void run(char* p, int own) {\n    if (!p) goto out;\n    switch (own) {\n"
                      "        case 1: k<<<1, 64, own>>>(p, own); break;\n        default: "
                      "break;\n    }\nout:\n    return;\n}"))
            .code();
    EXPECT_THAT(code, HasSubstr("int own) { const size_t tma_bytes ="));
    EXPECT_THAT(code,
                testing::ContainsRegex(
                    "case 1: . const size_t smem_with_tma = own . tma_bytes;.*own.; . break;"));
}

TEST(TmaLaunches, ACheckThatReturnsIsNotTakenIntoAnotherFunction) {
    const std::string code = patched(with_host("#define TRY(call) if (call) return 1\nint start() "
                                               "{\n    TRY(cudaSetDevice(0));\n    return 0;\n}\n"
                                               "void run(char* p) { k<<<1, 64>>>(p, 64); }"))
                                 .code();
    EXPECT_THAT(code, HasSubstr("; cudaFuncSetAttribute(k,"));
}

TEST(TmaLaunches, ALaunchInsideACheckMacroGrowsButOneInALoopsHeadIsRefused) {
    const auto with = [](const std::string& before, const std::string& after) {
        return patched(
            with_host("#define CHECK(call) do { if (call) abort(); } while (0)\n"
                      "void run(void** args, int own) {\n    " +
                      before + "cudaLaunchKernel((void*)k, 1, 64, args, own, 0)" + after + ";\n}"));
    };
    EXPECT_THAT(with("CHECK(", ")").code(),
                HasSubstr("CHECK(cudaLaunchKernel((void*)k, 1, 64, args, smem_with_tma, 0));"));
    EXPECT_THAT(with("while (", ") --own").ids("blockers"), ElementsAre("size-has-side-effect"));
}

TEST(TmaLaunches, AMacroThatMayNotRunItsArgumentIsNoCheck) {
    const std::string code =
        patched(
            with_host(
                "#ifdef NDEBUG\n#define CHECK(call)\n#else\n#define CHECK(call) assert(call == "
                "0)\n#endif\n"
                "void run(char* p) {\n    CHECK(cudaGetLastError());\n    k<<<1, 64>>>(p, 64);\n}"))
            .code();
    EXPECT_THAT(code, HasSubstr("; cudaFuncSetAttribute(k,"));
}

TEST(TmaLaunches, TheLimitLeavesALoopOnlyIfTheDeviceStays) {
    const auto is_in_loop = [](const std::string& helper) {
        const std::string code =
            patched(with_host("void prepare(int i) { " + helper +
                              " }\nvoid run(char* p) {\n"
                              "    for (int i = 0; i < 2; ++i) {\n        prepare(i);\n        "
                              "k<<<1, 64>>>(p, 64);\n    }\n}"))
                .code();
        return code.find("cudaFuncSetAttribute") > code.find("prepare(i);");
    };
    EXPECT_TRUE(is_in_loop("cudaSetDevice(i);"));
    EXPECT_FALSE(is_in_loop(""));
}

TEST(TmaLaunches, DeducedTemplateArgumentsAreWrittenOutForTheLimit) {
    const std::string code = patched(
                                 "template <typename T>\n__global__ void k(T* p) { "
                                 "nvshmemx_putmem_block(p, p, 4096, 1); }\n"
                                 "template <typename T>\nvoid run(T* p, int* q) {\n    k<<<1, "
                                 "64>>>(q);\n    k<<<1, 64>>>(p);\n}\n"
                                 "template void run<float>(float*, int*);\n")
                                 .code();
    EXPECT_THAT(
        code, testing::ContainsRegex("SetAttribute.k<int>,.*>>>.q.;.*SetAttribute.k<T>,.*>>>.p.;"));
}

TEST(TmaCommand, ALeadersGiveTakesItsDeclarationsAlongButNoAssignment) {
    const auto with_leader = [](const std::string& before) {
        return patched(kernel_with(
            "__shared__ char all[32768];\nchar* lent = all;\nif (threadIdx.x == 0) {\n" + before +
            "\nnvshmemx_give_smem(lent, bytes);\n}\n" + one_put));
    };
    EXPECT_THAT(with_leader("int bytes = 16384;").code(),
                HasSubstr("= all; int bytes = 16384; nvshmemx_give_smem(lent, bytes);"));
    EXPECT_THAT(with_leader("int bytes = 16384;\nlent += 1024;").ids("blockers"),
                ElementsAre("partial-registration"));
}

TEST(TmaLaunches, AWholeSmIsOfferedAndThenAskedOfTheDevice) {
    const std::string source = with_host("void run(char* p) {\n    k<<<32, 256>>>(p, 1 << 23);\n}");
    EXPECT_THAT(patched(source).ids("findings"), ElementsAre("tma-larger-donation"));
    const std::string code = patched(source, "--donation all").code();
    EXPECT_THAT(code, HasSubstr("cudaDevAttrMaxSharedMemoryPerBlockOptin"));
    EXPECT_THAT(code, HasSubstr("nvshmemx_give_smem(tma_smem, launch_bytes);"));
}

TEST(TmaInAdvise, TheAssessmentStandsApartAndTakesTheNodesFacts) {
    const TempFolder folder;
    const std::string command =
        formatted("advise {}/examples/eight-gpu-node --gpus 0-7 --source {}", SOURCE_DIR,
                  folder.write("k.cu", kernel_with(one_put)));
    const Reply old = Cli().run(command + " --nvshmem-version 3.4.5 --format json");
    EXPECT_EQ(old.json()["tma"]["blockers"][0]["id"], "nvshmem-too-old");
    EXPECT_THAT(old.finding_ids(), Not(Contains("nvshmem-too-old")));
    EXPECT_THAT(Cli().run(command).prose(),
                testing::ContainsRegex("TMA --- `k` can be patched for TMA.*Exports ---"));
}

TEST(Diff, GitTurnsAnyTextIntoItsEdit) {
    expect_property(150, [] {
        const auto text = [](const char* end) {
            std::string lines = "first" + std::string(end);
            for (int count = pick(0, 30); count > 0; --count)
                lines += std::string(pick(0, 1), 'x') + end;
            return lines;
        };
        const std::string before =
            text(pick(0, 1) == 0 ? "\n" : "\r\n") + std::string(pick(0, 1), 'y');
        const std::string after = with_line_ends_of(before, text("\n") + "z\n");
        const TempFolder folder;
        folder.write("f", before);
        folder.write("f.diff", unified_diff("f", before, after));
        RC_ASSERT(
            run_shell("cd " + folder.path() + " && git apply --whitespace=nowarn f.diff").status ==
            0);
        RC_ASSERT(folder.read("f") == after);
        RC_ASSERT(contains(after, "\r") == contains(before, "\r"));
    });
}

}  // namespace
}  // namespace shmemtune::test
