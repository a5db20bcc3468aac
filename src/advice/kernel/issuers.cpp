#include "advice/kernel/issuers.h"

#include "advice/kernel/launch.h"
#include "support/format.h"

namespace shmemtune::symbolic {
namespace {

constexpr std::size_t warpgroup_size = 4 * warp_size;
constexpr std::size_t most_runs_listed = 3;

using Indices = std::vector<std::size_t>;

/// The distinct values of `thread / divisor % modulus`, in order.
Indices indices_of(const Threads& threads, std::size_t divisor, std::size_t modulus) {
    Threads seen;
    for (std::size_t thread = 0; thread < most_threads; ++thread) {
        if (threads[thread]) seen.set(thread / divisor % modulus);
    }
    Indices indices;
    for (std::size_t index = 0; index < most_threads; ++index) {
        if (seen[index]) indices.push_back(index);
    }
    return indices;
}

/// "thread 0", "lanes 0-7, 16", "warps 1 and up" or "threads 0, 4, 8 and so on".
std::string listed(std::string_view noun, const Indices& indices, std::size_t open_end = 0) {
    if (indices.size() == 1) return formatted("{} {}", noun, indices[0]);
    std::vector<std::string> runs;
    for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
        while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
        if (runs.size() == most_runs_listed)
            return formatted("{}s {} and so on", noun, join(runs, ", "));
        runs.push_back(first == last ? std::to_string(indices[first])
                       : indices[last] + 1 == open_end
                           ? formatted("{} and up", indices[first])
                           : formatted("{}-{}", indices[first], indices[last]));
    }
    return formatted("{}s {}", noun, join(runs, ", "));
}

std::string threads_in_words(const Path& path, const Threads& block, bool is_sized, Scope scope) {
    const Indices threads = indices_of(path.threads, 1, most_threads);
    const Indices warps = indices_of(path.threads, warp_size, most_threads);
    const Indices lanes = indices_of(path.threads, 1, warp_size);
    const std::string which_warps = path.one_warp && warps.size() > 1 ? "one warp"
                                    : warps.size() == count_warps(block) && (warps.size() > 1)
                                        ? "each warp"
                                        : listed("warp", warps, is_sized ? 0 : count_warps(block));
    if (threads.size() == 1) return listed("thread", threads);
    if (path.one_lane && (path.one_warp || warps.size() == 1)) return "one thread";
    if (path.one_lane && lanes.size() > 1) return "one lane of " + which_warps;
    if (path.threads == block && !path.one_warp && scope != Scope::warp)
        return scope == Scope::thread      ? "every thread"
               : scope == Scope::warpgroup ? "each warpgroup"
                                           : "the whole CTA";
    if (level_within(path.threads, block) <= Uniformity::warp)
        return scope == Scope::thread ? "every lane of " + which_warps : which_warps;
    if (warps.size() > 1 && threads.size() == warps.size() * lanes.size())
        return listed("lane", lanes) + " of " + which_warps;
    return listed("thread", threads, is_sized ? 0 : block.count());
}

/// Whether the count would be the same in a larger block.
bool ends_early(const Threads& threads, const Threads& block) {
    return (threads >> std::max<std::size_t>(block.count() / 2, 1)).none();
}

Uniformity uniformity_of(const Path& path, const Threads& block) {
    bool splits_one = false;
    bool splits_all = true;
    for (std::size_t warp = 0; warp * warp_size < block.count(); ++warp) {
        const Threads present = warp_of(path.threads, warp);
        const Threads whole = warp_of(block, warp);
        if (present.none()) continue;
        const bool is_split = present != whole || (path.one_lane && whole.count() > 1);
        splits_one = splits_one || is_split;
        splits_all = splits_all && is_split;
    }
    if (splits_all || (splits_one && path.threads_are_exact)) return Uniformity::varying;
    return std::max(path.level, level_within(path.threads, block));
}

}  // namespace

Reach reach_of(const Path& path, const Threads& block, bool block_size_is_known) {
    Reach reach{.uniformity = uniformity_of(path, block),
                .threads = std::vector<bool>(block_size_is_known ? block.count() : most_threads),
                .threads_are_exact = path.threads_are_exact,
                .block_size_is_known = block_size_is_known,
                .is_conditional = path.is_conditional};
    reach.depends_on = path.depends_on;
    for (std::size_t thread = 0; thread < reach.threads.size(); ++thread)
        reach.threads[thread] = path.threads[thread];
    Dimensions ctas;
    for (std::size_t axis = 0; axis < ctas.size(); ++axis) {
        const Range blocks = path.blocks[axis];
        if (blocks.most != endless) ctas[axis] = blocks.most - blocks.least + 1;
        if (path.one_block[axis]) ctas[axis] = 1;
    }
    reach.ctas = volume_of(ctas);
    reach.ctas_are_exact = path.ctas_are_exact || reach.ctas == 1;
    return reach;
}

void describe_callers(Event& event, const Path& path, const Threads& block, Scope scope) {
    const std::size_t group = scope == Scope::thread      ? (path.one_lane ? warp_size : 1)
                              : scope == Scope::warp      ? warp_size
                              : scope == Scope::warpgroup ? warpgroup_size
                                                          : most_threads;
    std::size_t callers = indices_of(path.threads, group, most_threads).size();
    if (path.one_warp) callers = group > 1 ? 1 : indices_of(path.threads, 1, warp_size).size();
    const bool is_sized = event.reach.block_size_is_known;
    const bool is_bounded = is_sized || callers == 1 || ends_early(path.threads, block);
    const bool is_exact = path.threads_are_exact || callers == 1;
    if (is_bounded) event.most_callers_per_cta = callers;
    if (is_bounded && is_exact) event.callers_per_cta = callers;

    event.issuers = threads_in_words(path, block, is_sized, scope);
    const bool is_picked = path.one_lane || path.one_warp || path.threads.count() == 1;
    if (path.threads_are_exact || is_picked) return;
    if (path.threads != block) {
        event.issuers = "at most " + event.issuers;
    } else {
        event.issuers = path.level == Uniformity::warp ? "some whole warps" : "unknown";
    }
}

}  // namespace shmemtune::symbolic
