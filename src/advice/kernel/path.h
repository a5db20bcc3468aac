#pragma once

#include <array>
#include <memory>

#include "advice/kernel/algebra.h"

namespace shmemtune::symbolic {

/// Who runs a piece of code: some of `threads`, in some of the CTAs of `blocks`.
struct Path {
    Threads threads;
    std::array<Range, 3> blocks;  ///< Of blockIdx.
    /// Within this group, all of `threads` get here or none does. Never `varying`.
    Uniformity level = Uniformity::grid;
    bool threads_are_exact = true;
    bool ctas_are_exact = true;
    bool is_conditional = false;

    /// At most one gets here, but it is not known which.
    bool one_lane = false;  ///< Of each warp.
    bool one_warp = false;  ///< Of each CTA.
    std::array<bool, 3> one_block{};

    /// The conditions that `threads` does not express, each with the way that it went.
    std::vector<std::pair<Value, bool>> conditions;
    /// Shared by paths that differ in `threads` alone.
    std::shared_ptr<char> history;
    const Statement* depends_on = nullptr;  ///< What made `threads` inexact.

    [[nodiscard]] bool is_dead() const { return threads.none(); }
};

Threads first_threads(std::size_t count);
Threads warp_of(const Threads& threads, std::size_t warp);
std::size_t count_warps(const Threads& threads);

/// The widest group of `whole` that `part` never splits. Never `varying`.
Uniformity level_within(const Threads& part, const Threads& whole);

/// Those of `path` for which the condition is `truth`.
Path narrowed(const Path& path, Value condition, bool truth);

/// Those of either.
Path joined(const Path& a, const Path& b);

}  // namespace shmemtune::symbolic
