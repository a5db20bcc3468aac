#pragma once

#include <map>
#include <set>

#include "model/layout.h"

namespace shmemtune::tma {

/// Before or after a written statement. For a kernel's body, just inside its braces.
struct Point {
    std::size_t statement = 0;
    bool is_after = false;

    auto operator<=>(const Point&) const = default;
};

/// What a patch inserts, in the order that steps at one point take.
enum class Step {
    give,
    proxy_fence,
    flush,
    flush_warp,
    flush_block,
    quiet,
    sync_warp,
    sync_block,
    release,
};

using Steps = std::set<Step>;

constexpr bool is_flush(Step step) {
    return step >= Step::flush && step < Step::quiet;
}

/// The function that a step calls. The proxy fence is assembly.
std::string_view function_of(Step step);

/// The changes to a kernel, before they are text.
struct Draft {
    std::map<Point, Steps> steps;
    std::set<std::size_t> removed;  ///< Statements that a step at their place replaces.
    std::int64_t donated_bytes = 0;
};

/// The kernel as it would be with the changes. Besides "before" and "after" it has two more marks:
/// "arm" at the start of each side of a branch, and "spin" before a loop that may wait on memory.
Kernel drafted(Kernel kernel, const Draft& draft, const LaidOutFile& file, std::size_t body);

/// Of a "before" or "after" mark.
std::optional<Point> point_of(const Statement& statement);
bool is_mark(const Statement& statement);

}  // namespace shmemtune::tma
