#pragma once

#include "advice/tma/calls.h"
#include "advice/tma/occupancy.h"
#include "advice/tma/patch.h"

namespace shmemtune {

enum class TmaState {
    blocked,  ///< TMA cannot run here, or has no call to serve.
    refused,  ///< It could, but no patch can be shown to be safe.
    patchable,
    repairable,  ///< The kernel registers, and breaks the protocol in a way that a patch mends.
    prepared,    ///< The kernel registers, and needs no change.
};

constexpr auto names_of(TmaState /*unused*/) {
    return std::to_array<std::string_view>(
        {"blocked", "refused", "patchable", "repairable", "prepared"});
}

struct TmaKernel {
    std::string name;
    SourcePlace place;
    std::size_t instances = 1;
    TmaState state = TmaState::blocked;
    bool was_registered = false;
    std::vector<Obstacle> blockers;
    std::vector<tma::CallRoute> calls;  ///< With the paths that they take after the patch.
    std::vector<tma::Occupancy> occupancy;
    Donation donation = Donation::recommended;
    tma::Changes changes;
    std::vector<tma::DirectCandidate> direct_candidates;  ///< Those left alone.
    bool is_direct = false;
    std::vector<std::string> unverified;
};

/// Every line is one of the file as it was read.
struct TmaAdvice {
    std::string path;
    Target target;
    std::vector<TmaKernel> kernels;
    Findings findings;
    std::optional<std::string> patched;  ///< The whole text. None unless every kernel can have it.
    std::optional<std::size_t> init_line;  ///< Where the file starts NVSHMEM.

    [[nodiscard]] bool has_blockers() const {
        return std::ranges::any_of(kernels,
                                   [](const TmaKernel& one) { return !one.blockers.empty(); });
    }
};

/// Turns into notes the findings that a patch, once given, does away with.
void note_as_mended(Findings& findings);

/// `names` are those of the file's layouts, or the full names of instances.
TmaAdvice advise_tma(const LaidOutFile& file, const std::vector<std::string>& names,
                     const tma::Request& request);

}  // namespace shmemtune
