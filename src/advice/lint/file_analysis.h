#pragma once

#include <memory>
#include <span>

#include "advice/lint/lint.h"

namespace shmemtune {

/// One call of the API, as inlined into one kernel.
struct KernelCall {
    struct Run {
        const KernelProfile* profile;
        const Event* event;
    };

    const Statement* statement;
    std::vector<const Statement*> through;  ///< The inlined helpers, outermost first.
    std::vector<Run> runs;                  ///< Under each profile that does not rule it out.
};

struct KernelAnalysis {
    const Kernel* kernel;
    std::span<const KernelProfile> profiles;
    std::vector<KernelCall> calls;
    bool is_tma_relevant = false;  ///< It has a contiguous put or get of the public API.
    bool needs_ibgda = false;
};

/// Its parts point into each other, so it can be moved but not copied.
struct FileAnalysis {
    std::unique_ptr<const SourceFile> file;  ///< Null if it was refused.
    std::vector<KernelProfile> profiles;
    std::vector<KernelAnalysis> kernels;
    std::vector<LintFinding> findings;  ///< The lint's, and what the front end could not see.
};

FileAnalysis analyze_file(SourceFile file, const Assumptions& assumptions, const Target& target);

/// Whether only a test such as `i < n` thins the callers, which all pass given enough work. One
/// against the count of PEs may leave very few. It goes by the test's text, so it is a guess.
bool is_bounded_by_work(const KernelProfile& profile, const Event& event);

/// Those of all files, most important first. One in a header that they share is given once.
std::vector<LintFinding> findings_of(std::span<const FileAnalysis> files);

}  // namespace shmemtune
