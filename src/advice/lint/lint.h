#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "advice/kernel/profile.h"
#include "model/version.h"

namespace shmemtune {

/// What is known of where the kernels will run.
struct Target {
    std::optional<Version> nvshmem;
    std::optional<int> architecture;  ///< 90 for sm_90.
    std::optional<bool> has_cft;      ///< Whether NVSHMEM was built with CFT handles.
    std::optional<bool> peers_are_mapped;
    std::optional<bool> is_gpu_initiated;
};

struct LintFinding {
    Finding finding;  ///< Its first evidence is `place`.
    SourcePlace place;
    std::string kernel;
};

struct LintRule {
    std::string_view id;
    std::string_view summary;
};

std::span<const LintRule> lint_rules();

/// Whether a NOLINT covers a finding with this id.
bool is_silenced(const SourceFile& file, const SourcePlace& place, std::string_view id);

/// In the order of their places, each once, without those that a NOLINT silences.
/// `profiles` holds those of every kernel that is to be checked.
std::vector<LintFinding> lint(const SourceFile& file, std::span<const KernelProfile> profiles,
                              const Target& target);

}  // namespace shmemtune
