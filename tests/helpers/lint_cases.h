#pragma once

#include <gtest/gtest.h>

#include "advice/lint/lint.h"
#include "helpers/source.h"
#include "support/format.h"

namespace shmemtune::test {

inline const Target mapped{.peers_are_mapped = true};
inline const Target proxy{.peers_are_mapped = false, .is_gpu_initiated = false};
inline const Target ibgda{.peers_are_mapped = false, .is_gpu_initiated = true};

/// A kernel's body, in which `[[a || b]]` is `a` where the rule fires and `b` in its near miss. The
/// line that it fires on ends in `//!`.
struct LintCase {
    std::string expected;  ///< The severity and the id.
    std::string body;
    Target target;
    std::optional<Target> near_miss_target;
    std::string host = "k<<<4, 128>>>(dst, src, flag, count, peer);";
};

inline const std::string lint_macros = R"(
#define GIVE(size) nvshmemx_give_smem(smem, nvshmemx_ask_smem(NVSHMEMX_SMEM_##size)); __syncthreads();
#define RELEASE nvshmem_quiet(); __syncthreads(); nvshmemx_release_smem();
#define POINTER_TMA nvshmemx::addressing::Pointer, nvshmemx::transport_policy::TMA, nvshmemx::threadgroup::block
#define NETWORK nvshmemx::addressing::Auto, nvshmemx::transport_policy::Network, nvshmemx::threadgroup::block
__device__ void elsewhere();
)";

/// With names of its own, so that a table is parsed only once.
inline std::string code_of(const LintCase& example, bool fires, std::size_t number = 0) {
    std::string text = formatted(R"(#undef k
#define k kernel{0}
__global__ void k(int* dst, int* src, uint64_t* flag, int n, int pe) {{
extern __shared__ char smem[];
const int tid = threadIdx.x;
{1}
}}
void run{0}(int* dst, int* src, uint64_t* flag, int count, int peer, cudaStream_t stream) {{
{2}
}}
)",
                                 number, example.body, example.host);
    for (std::size_t open = 0; (open = text.find("[[")) != std::string::npos;) {
        const std::size_t middle = text.find("||", open);
        const std::size_t close = text.find("]]", middle);
        text.replace(open, close + 2 - open,
                     fires ? text.substr(open + 2, middle - open - 2)
                           : text.substr(middle + 2, close - middle - 2));
    }
    return text;
}

inline std::vector<LintFinding> lint_kernels(const SourceFile& file,
                                             std::span<const Kernel> kernels,
                                             const Target& target) {
    std::vector<KernelProfile> profiles;
    for (const Kernel& kernel : kernels)
        std::ranges::move(profile_kernel(kernel, {}), std::back_inserter(profiles));
    return lint(file, profiles, target);
}

inline void expect_findings(std::span<const LintCase> cases, bool fires) {
    std::string program = lint_macros;
    std::vector<std::size_t> ends{split(program, '\n').size() - 1};
    for (const LintCase& example : cases) {
        program += code_of(example, fires, ends.size());
        ends.push_back(split(program, '\n').size() - 1);
    }
    const SourceFile file = parse_cuda(program);
    ASSERT_EQ(file.kernels.size(), cases.size());
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const LintCase& example = cases[i];
        SCOPED_TRACE(code_of(example, fires));
        const std::string id(words(example.expected).back());
        EXPECT_EQ(std::ranges::count(lint_rules(), id, &LintRule::id), 1);
        // A near miss must not be quiet only because it does not parse.
        EXPECT_TRUE(file.kernels[i].gaps.empty() || contains(example.body, "elsewhere"));
        const Target target =
            fires ? example.target : example.near_miss_target.value_or(example.target);
        std::string found;
        for (const auto& [finding, place, kernel] :
             lint_kernels(file, {&file.kernels[i], 1}, target)) {
            if (finding.id != id || place.line <= ends[i] || place.line > ends[i + 1]) continue;
            found += std::string(name_of(finding.severity)) + " " + id;
            EXPECT_TRUE(contains(split(program, '\n').at(place.line - 1), "//!"));
            EXPECT_FALSE(finding.message.empty() || finding.fix.empty());
        }
        EXPECT_EQ(found, fires ? example.expected : "");
    }
}

inline void expect_fires_and_misses(std::span<const LintCase> cases) {
    expect_findings(cases, true);
    expect_findings(cases, false);
}

}  // namespace shmemtune::test
