#pragma once

#include <gtest/gtest.h>

#include "advice/lint/lint.h"
#include "helpers/source.h"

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

inline std::string program_of(const LintCase& example, bool fires) {
    std::string text = R"(
#define GIVE(size) nvshmemx_give_smem(smem, nvshmemx_ask_smem(NVSHMEMX_SMEM_##size)); __syncthreads();
#define RELEASE nvshmem_quiet(); __syncthreads(); nvshmemx_release_smem();
#define POINTER_TMA nvshmemx::addressing::Pointer, nvshmemx::transport_policy::TMA, nvshmemx::threadgroup::block
#define NETWORK nvshmemx::addressing::Auto, nvshmemx::transport_policy::Network, nvshmemx::threadgroup::block
__device__ void elsewhere();
__global__ void k(int* dst, int* src, uint64_t* flag, int n, int pe) {
extern __shared__ char smem[];
const int tid = threadIdx.x;
)" + example.body + R"(
}
void run(int* dst, int* src, uint64_t* flag, int count, int peer, cudaStream_t stream) {
)" + example.host + "\n}\n";
    for (std::size_t open = 0; (open = text.find("[[")) != std::string::npos;) {
        const std::size_t middle = text.find("||", open);
        const std::size_t close = text.find("]]", middle);
        text.replace(open, close + 2 - open,
                     fires ? text.substr(open + 2, middle - open - 2)
                           : text.substr(middle + 2, close - middle - 2));
    }
    return text;
}

inline std::vector<LintFinding> lint_program(const std::string& program, const Target& target) {
    const SourceFile file = parse_cuda(program);
    std::vector<KernelProfile> profiles;
    for (const Kernel& kernel : file.kernels) {
        if (!contains(program, "elsewhere(); ")) {
            EXPECT_TRUE(kernel.gaps.empty()) << kernel.gaps[0].message << program;
        }
        std::ranges::move(profile_kernel(kernel, {}), std::back_inserter(profiles));
    }
    return lint(file, profiles, target);
}

inline void expect_fires_and_misses(const LintCase& example) {
    const std::string id(words(example.expected).back());
    EXPECT_EQ(std::ranges::count(lint_rules(), id, &LintRule::id), 1) << id;
    for (const bool fires : {true, false}) {
        const std::string program = program_of(example, fires);
        const Target target =
            fires ? example.target : example.near_miss_target.value_or(example.target);
        std::string found;
        for (const auto& [finding, place, kernel] : lint_program(program, target)) {
            if (finding.id != id) continue;
            found += std::string(name_of(finding.severity)) + " " + id;
            EXPECT_TRUE(contains(split(program, '\n').at(place.line - 1), "//!"))
                << id << place.line;
            EXPECT_FALSE(finding.message.empty() || finding.fix.empty()) << id;
        }
        EXPECT_EQ(found, fires ? example.expected : "") << example.body;
    }
}

}  // namespace shmemtune::test
