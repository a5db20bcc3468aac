#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/kernel.h"

namespace shmemtune {

/// The widest group within which a value, or the decision to get to a statement, is shown to be the
/// same. `varying` is proven to differ inside a warp; `unknown` is neither.
enum class Uniformity { grid, cta, warp, varying, unknown };

constexpr auto names_of(Uniformity /*unused*/) {
    return std::to_array<std::string_view>({"grid", "cta", "warp", "varying", "unknown"});
}

struct ValueFacts {
    Uniformity uniformity = Uniformity::unknown;
    bool differs_between_warps = false;  ///< Proven.
    std::optional<std::int64_t> number;
    std::string text;  ///< As written.
    std::string
        canonical;  ///< Through local copies: equal texts are equal values. Empty if unknown.

    /// These describe a pointer.
    Space space = Space::unknown;
    std::optional<std::size_t>
        base;  ///< The variable that it derives from. All dynamic shared arrays have one.
    std::optional<std::int64_t>
        least_offset;  ///< From the base, in bytes, over all threads and rounds.
    std::optional<std::int64_t> most_offset;
    std::int64_t alignment = 1;  ///< Proven.
    bool is_misaligned = false;  ///< Proven not to be a multiple of 16 from its base.
};

/// Who gets to a statement.
struct Reach {
    Uniformity uniformity = Uniformity::grid;
    /// By linear thread index, those of a CTA that may get here. Without a known block size it
    /// covers 1024.
    std::vector<bool> threads;
    bool threads_are_exact = true;  ///< No condition that is not understood thins them further.
    bool block_size_is_known = false;
    std::optional<std::int64_t> ctas;  ///< At most.
    bool is_conditional = false;       ///< Under any condition at all, however uniform.
    bool ctas_are_exact = true;
    /// The first branch or loop whose condition leaves open which threads get here, if one does.
    const Statement* depends_on = nullptr;
};

struct LoopFacts {
    const Statement* statement;
    std::optional<std::int64_t> trips;  ///< Of one thread, at most.
    std::string text;                   ///< Its condition.
};

/// An api, intrinsic, store or opaque statement, or an exit from the kernel, as it runs.
struct Event {
    const Statement* statement;  ///< Null for the kernel's end.
    Reach reach;
    std::vector<ValueFacts> operands;
    std::vector<LoopFacts> loops;           ///< Outermost first.
    std::vector<const Statement*> through;  ///< The inlined helpers, outermost first.
    std::vector<std::size_t> next;          ///< The events that can come directly after it.

    /// These describe an api call.
    std::optional<std::int64_t> bytes;
    std::string bytes_text;
    std::optional<std::int64_t> callers_per_cta;  ///< Groups of the call's scope, not threads.
    /// The same as a bound, which is also there where a condition is not understood.
    std::optional<std::int64_t> most_callers_per_cta;
    std::string issuers;  ///< In words: "lane 0 of each warp", "unknown".
    std::vector<std::size_t>
        completed_by;  ///< The first quiet, flush, fence or barrier on each path from it.

    [[nodiscard]] bool is_exit() const {
        return statement == nullptr || statement->kind == Statement::Kind::leave;
    }
};

/// A kernel under one launch's dimensions. Points into the Kernel.
struct KernelProfile {
    const Kernel* kernel;
    const LaunchSite* launch;  ///< Null if it has none.
    std::optional<std::int64_t> ctas;
    std::optional<std::int64_t> threads;
    std::vector<Event> events;       ///< In source order. Code that cannot run is left out.
    std::vector<std::size_t> first;  ///< The events that can come first.
    std::vector<const LaunchSite*> launches;    ///< `launch`, and the others that are like it.
    std::vector<std::string> assumptions_used;  ///< Their names.
};

/// `--assume`: values by the name of a parameter, a variable or a host expression.
using Assumptions = std::map<std::string, std::int64_t, std::less<>>;

/// One for each launch whose dimensions or constant arguments differ, and one if there is none.
std::vector<KernelProfile> profile_kernel(const Kernel& kernel, const Assumptions& assumptions);

}  // namespace shmemtune
