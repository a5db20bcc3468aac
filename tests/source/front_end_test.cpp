#include "source/front_end.h"

#include <gmock/gmock.h>

#include <future>

#include "helpers/source.h"
#include "helpers/temp_folder.h"
#include "source/prelude.h"
#include "support/error.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Names = std::vector<std::string>;

Names ids(const std::vector<Gap>& gaps) {
    Names names;
    for (const Gap& gap : gaps) names.push_back(gap.id);
    return names;
}

Names calls(const std::vector<Statement>& statements) {
    Names names;
    for (const Statement& statement : statements) {
        if (statement.api) names.push_back(statement.api->name);
        for (const auto* inner : {&statement.body, &statement.other}) {
            for (const std::string& name : calls(*inner)) names.push_back(name);
        }
    }
    return names;
}

std::string refusal(const std::string& code) {
    try {
        parse_cuda(code);
    } catch (const InputError& error) {
        return error.what();
    }
    return "no refusal";
}

TEST(FrontEnd, HasAStandInForEveryListedHeader) {
    std::string code;
    for (const PreludeFile& file : prelude_files()) {
        if (file.text.starts_with("#include")) code += "#include \"" + file.path + "\"\n";
    }
    for (const char* standard : {"-std=c++17", "-std=c++20"}) {
        const SourceFile file = parse_cuda(code + R"(
            __global__ void k(half* h, float4* v) {
                h[0] = __float2half(fmaxf(v->x, 1.0f)) + h[1] * h[2];
                cuda::atomic_ref<float>(v->y).fetch_add(std::numeric_limits<int>::max());
            }
            int main() {
                std::vector<int> sizes{1, 2};
                for (int n : sizes) k<<<n, 1>>>(0, 0);
            })",
                                           {standard});
        EXPECT_THAT(ids(file.gaps), IsEmpty());
        EXPECT_THAT(ids(file.kernels.at(0).gaps), IsEmpty());
        EXPECT_EQ(file.kernels.at(0).launches.size(), 1U);
    }
}

TEST(FrontEnd, HasClangsOwnHeadersAndNeverTheSystems) {
    const TempFolder system;
    for (const char* name : {"stdint.h", "limits.h", "inttypes.h"})
        system.write(name, "__global__ void from_the_system() {}");
    std::string code;
    for (const std::string_view name :
         words("float inttypes iso646 limits stdalign stdarg stdatomic stdbool stddef stdint"))
        code += "#include <" + std::string(name) + ".h>\n";
    const SourceFile file = parse_cuda(code + R"(
        __global__ void k(int* p, atomic_int* count) {
            printf("%" PRIu64, UINT64_C(1));
            nvshmem_int_put(p + sizeof(uint_fast32_t), p, INT16_MIN + SCHAR_MAX + DBL_MANT_DIG,
                            sizeof(int_least16_t));
        })",
                                       {"-isystem", system.path()});
    EXPECT_THAT(ids(file.gaps), IsEmpty());
    ASSERT_EQ(file.kernels.size(), 1U);
    EXPECT_THAT(ids(file.kernels[0].gaps), IsEmpty());
    const std::vector<Expression>& operands = file.kernels[0].body.back().operands;
    EXPECT_EQ(operands.at(0).operands.at(1).number, 8 * 4);
    EXPECT_EQ(operands.at(2).number, -32768 + 127 + 53);
    EXPECT_EQ(operands.at(3).number, 2);
}

TEST(FrontEnd, TakesNvccsFlagsAndPrefersItsOwnNvshmem) {
    const TempFolder folder;
    folder.write("include/nvshmem.h", "__global__ void from_the_real_header() {}");
    folder.write("include/kernels.cuh", "__global__ void NAME() { nvshmem_int_p(0, WIDTH, PE); }");
    const std::string first = folder.write("first.h", "#define PE 3");
    const SourceFile file =
        parse_cuda("#include <nvshmem.h>\n#include <kernels.cuh>",
                   {"-rdc=true", "--include-path=" + folder.path() + "/include", "-Xcompiler",
                    "-fPIC,-DNAME=k", "--define-macro", "A,WIDTH=2", "--pre-include", first});
    ASSERT_EQ(file.kernels.size(), 1U);
    EXPECT_EQ(file.kernels[0].name, "k");
    EXPECT_EQ(file.kernels[0].body.at(0).operands.at(1).number, 2);
    EXPECT_EQ(file.kernels[0].body.at(0).operands.at(2).number, 3);
}

TEST(FrontEnd, ReadsACompilationDatabase) {
    const TempFolder folder;
    const std::string source = folder.write("k.cu", "");
    folder.write("build/includes.rsp", "-I\"generated\" -isystem /opt/x");
    folder.write("build/compile_commands.json", R"([{"directory": ")" + folder.path() + R"(/build",
        "file": "../k.cu", "command": "nvcc -DN=4 --options-file includes.rsp -O3 -c ../k.cu"}])");
    const std::string build = folder.path() + "/build";
    EXPECT_THAT(flags_from_database(build, source),
                ElementsAre("-DN=4", "-I" + build + "/generated", "-isystem=/opt/x"));
    EXPECT_THROW(flags_from_database(build, "other.cu"), InputError);
    EXPECT_THROW(flags_from_database(source, source), InputError);
}

TEST(FrontEnd, FindsCallsAmongErrors) {
    const SourceFile file = parse_cuda(R"(
        #include "absent.h"
        __global__ void k(int* p, Tensor t) {
            nvshmem_int_put(p, t.data, 4, 0);
            nvshmem_putmem((Packet*)p, p, PACKET_BYTES, config::peer);
            nvshmem_int_p(p);
        })");
    EXPECT_THAT(calls(file.kernels.at(0).body),
                ElementsAre("nvshmem_int_put", "nvshmem_putmem", "nvshmem_int_p"));
    EXPECT_THAT(ids(file.kernels.at(0).gaps), ElementsAre("parse-error"));
    EXPECT_THAT(ids(file.gaps), ElementsAre("missing-include"));
}

TEST(FrontEnd, ReportsWhatErrorRecoveryLost) {
    const SourceFile file = parse_cuda(R"(
        __global__ void k(int* p) {
            for (auto x : 5) { nvshmem_int_p(p, 1, 0); return; }
        }
        __global__ void clean() {}
        __global__ 7 broken() {})");
    EXPECT_THAT(ids(file.kernels.at(0).gaps),
                ElementsAre("parse-error", "lost-call", "lost-return"));
    EXPECT_THAT(ids(file.kernels.at(1).gaps), IsEmpty());
    EXPECT_THAT(ids(file.gaps), ElementsAre("lost-kernel"));
}

TEST(FrontEnd, IsQuietAboutUnrelatedHostCode) {
    const SourceFile file = parse_cuda(R"(
        __global__ void k() { nvshmem_quiet(); }
        int log_it(torch::Tensor t) { return spdlog::info(t.size(0)); }
        #if 0
        // nvshmem_fence();
        int unused;
        #endif)");
    EXPECT_THAT(ids(file.gaps), IsEmpty());
    EXPECT_THAT(ids(file.kernels.at(0).gaps), IsEmpty());
}

TEST(FrontEnd, ReportsSkippedCode) {
    const std::string code = R"(
        __global__ void k() {
        #ifdef USE_NVSHMEM
            nvshmem_quiet();
        #endif
        }
        #if EXTRA
        __global__ void extra() {}
        #endif)";
    const SourceFile file = parse_cuda(code);
    EXPECT_THAT(file.kernels.at(0).gaps.at(0).message, HasSubstr("#ifdef USE_NVSHMEM"));
    EXPECT_THAT(ids(file.gaps), ElementsAre("skipped-code"));
    EXPECT_THAT(ids(parse_cuda(code, {"-DUSE_NVSHMEM"}).kernels.at(0).gaps), IsEmpty());
}

TEST(FrontEnd, ReportsCallsThatItCannotFollow) {
    const SourceFile file = parse_cuda(R"(
        __device__ void elsewhere();
        __device__ void again(int n) { if (n) again(n - 1); }
        template <int N> __device__ void fan() { fan<N - 1>(); fan<N - 1>(); }
        template <> __device__ void fan<0>() {}
        __global__ void k() { elsewhere(); again(3); nvshmemx_put_sideways(); fan<28>(); top: asm("exit;"); goto top; })");
    for (const char* id : {"undefined-callee", "recursion", "unknown-api", "ptx-exit",
                           "backward-goto", "too-many-calls"}) {
        EXPECT_THAT(ids(file.kernels.at(0).gaps), Contains(id));
    }
}

TEST(FrontEnd, ReadsSuppressions) {
    const SourceFile file = parse_cuda(
        "int a;  // NOLINT(one, two)\n"
        "/* NOLINTNEXTLINE */\n"
        "const char* text = \"// NOLINT\";\n");
    ASSERT_EQ(file.suppressions.size(), 2U);
    EXPECT_THAT(file.suppressions[0].ids, ElementsAre("one", "two"));
    EXPECT_EQ(file.suppressions[1].line, 3U);
    EXPECT_THAT(file.suppressions[1].ids, IsEmpty());
}

TEST(FrontEnd, RefusesRunaways) {
    EXPECT_THAT(refusal("template <int N> struct A : A<N + 1> {}; A<0> a;"),
                HasSubstr("templates nest more than 256"));
    EXPECT_THAT(refusal("#include __FILE__\n#include __FILE__\n"), HasSubstr("includes nest"));
    EXPECT_THAT(refusal("int a = " + std::string(999, '(') + "1;"), HasSubstr("brackets nest"));
    std::string sum = "int f(int x) { return x";
    for (int i = 0; i < 1500; ++i) sum += " + x";
    EXPECT_THAT(refusal(sum + "; }"), HasSubstr("an expression nests"));
    std::string cases = "__global__ void k(int x) { switch (x) {";
    for (int i = 0; i < 1100; ++i) cases += "case " + std::to_string(i) + ": return;";
    EXPECT_THAT(refusal(cases + "} }"), HasSubstr("statements nest"));
}

TEST(FrontEnd, SaysWhatIsNotSource) {
    EXPECT_THAT(refusal(std::string("\177ELF\2\1\1\0\0\0", 10)), HasSubstr("binary file"));
    EXPECT_THAT(ids(parse_cuda("import torch\nprint(torch.ones(3))\n").gaps),
                ElementsAre("not-cuda"));
    EXPECT_THAT(parse_cuda("").kernels, IsEmpty());
    EXPECT_THROW(read_source({"absent.cu"}), InputError);
}

TEST(FrontEnd, ServesSeveralThreads) {
    std::vector<std::future<SourceFile>> files;
    for (const std::string name : {"a", "b", "c"}) {
        files.push_back(std::async(std::launch::async, [name] {
            return parse_cuda("__global__ void " + name + "() { nvshmem_quiet(); }");
        }));
    }
    Names names;
    for (auto& file : files) names.push_back(file.get().kernels.at(0).name);
    EXPECT_THAT(names, ElementsAre("a", "b", "c"));
}

}  // namespace
}  // namespace shmemtune::test
