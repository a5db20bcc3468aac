#include "advice/tma/refusals.h"

#include "advice/lint/tma_facts.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tma {
namespace {

using enum ApiOperation;

constexpr int warp_threads = 32;

constexpr const char* take_turns =
    "Make it one block-scope call, or have one caller at a time with __syncthreads() between them.";

/// The one warp in which every caller lies, if there is one.
std::optional<int> only_warp(const Event& call) {
    const std::vector<bool>& threads = call.reach.threads;
    const int warp = first_thread(call) / warp_threads;
    const auto rest =
        threads.begin() + std::min<std::ptrdiff_t>(std::ssize(threads), (warp + 1L) * warp_threads);
    return std::find(rest, threads.end(), true) == threads.end() ? std::optional(warp)
                                                                 : std::nullopt;
}

/// Whether program order alone keeps the two calls apart.
bool have_one_caller(const Event& one, const Event& other) {
    if (!only_warp(one) || only_warp(one) != only_warp(other)) return false;
    return api_of(one).scope == Scope::warp || api_of(other).scope == Scope::warp ||
           (thread_count(one) == 1 && one.reach.threads == other.reach.threads);
}

/// The barriers, and the kernel's start, from which the event is reached with no other between.
std::set<const Event*> last_barriers(const Flow& flow, const Event& event) {
    std::set<const Event*> barriers;
    for (const Event* earlier : flow.before(event, joins_block)) {
        if (joins_block(*earlier) || flow.index_of(*earlier) == 0) barriers.insert(earlier);
    }
    return barriers;
}

void check_concurrency(const Flow& flow, Obstacles& obstacles) {
    std::vector<std::pair<const Event*, std::set<const Event*>>> earlier;
    for (const Event& call : flow.events()) {
        if (!flow.may_stage(call) || api_of(call).scope == Scope::block) continue;
        const auto refuse = [&](const std::string& who) {
            add_obstacle(obstacles, {"concurrent-staging",
                                     who + " Staged calls share one tile and its barriers with no "
                                           "lock, which corrupts data or kills the kernel.",
                                     take_turns, call.statement->place});
        };
        const std::string& name = api_of(call).name;
        if (call.most_callers_per_cta != 1) {
            refuse(call.callers_per_cta
                       ? formatted("{} of a CTA call {} at once.",
                                   count_of(*call.callers_per_cta, name_of(api_of(call).scope)),
                                   name)
                       : formatted("Several {}s of a CTA may call {} at once.",
                                   name_of(api_of(call).scope), name));
            continue;
        }
        if (!have_one_caller(call, call) && includes(flow.after(call, joins_block), &call))
            refuse(
                formatted("The caller of {} can change from one round to the next, with no "
                          "barrier between.",
                          name));
        std::set<const Event*> barriers = last_barriers(flow, call);
        for (const auto& [rival, rivals_barriers] : earlier) {
            const auto is_shared = [&](const Event* barrier) { return barriers.contains(barrier); };
            if (!have_one_caller(call, *rival) && std::ranges::any_of(rivals_barriers, is_shared))
                refuse(formatted("{} may run while another thread is in the call of line {}.", name,
                                 rival->statement->place.line));
        }
        earlier.emplace_back(&call, std::move(barriers));
    }
}

void check_collective(const Flow& flow, const Event& call, Obstacles& obstacles) {
    const ApiFunction& api = api_of(call);
    const CollectiveHazard hazard = hazard_of(call, flow.target);
    const bool is_known_safe = hazard.applies == false && !calls(call, {tile_collective}) &&
                               !contains(api.variant, "reduce") &&
                               (api.scope == Scope::block || !calls(call, {collective}));
    if (is_known_safe) return;
    const bool depends_on_release =
        is_one_of(api.variant, {"fcollect", "broadcast", "alltoall"}) && api.scope == Scope::block;
    add_obstacle(
        obstacles,
        {"unsafe-collective",
         formatted("{} would send its own puts by TMA. {}.", api.name,
                   hazard.applies == false ? "They are not known to take turns, or to be drained"
                                           : hazard.reason),
         depends_on_release
             ? formatted("Move it to another kernel, or state --nvshmem-version {} or newer.",
                         api.variant == "alltoall" ? "3.9" : "3.8")
             : "Move it to another kernel, or to the host's _on_stream form.",
         call.statement->place});
}

void check_transfer(const Flow& flow, const Event& call, Obstacles& obstacles) {
    const ApiFunction& api = api_of(call);
    const auto local = calls(call, {get}) ? api.destination : api.source;
    if (!flow.may_stage(call) || !flow.points_to.may_be_beyond_tma(call, local)) return;
    add_obstacle(obstacles,
                 {"local-operand",
                  formatted("`{}` may be a local variable, a parameter or constant memory. NVSHMEM "
                            "would hand it to TMA as global memory, which faults.",
                            argument(call, local).text),
                  "Keep that data in shared or global memory.", call.statement->place});
}

void check_barrier(const Event& event, Obstacles& obstacles) {
    const bool may_be_barrier_zero =
        is_intrinsic(event, {"named-barrier"}) && argument(event, 0).number.value_or(0) == 0;
    const bool is_partial = joins_block(event) &&
                            thread_count(event) < std::ssize(event.reach.threads) &&
                            event.reach.block_size_is_known;
    if ((!may_be_barrier_zero && !is_partial) || is_drafted(event)) return;
    add_obstacle(
        obstacles,
        {"partial-barrier",
         "Only part of the CTA may wait here on barrier 0, while the rest would wait on it "
         "for the release.",
         "Use a named barrier with a constant id above 0.", event.statement->place});
}

const char* fix_for(const Gap& gap) {
    if (gap.id == "skipped-code")
        return "Remove the condition, or patch by hand: the patch must hold in every build.";
    if (is_one_of(gap.id, {"recursion", "too-many-calls", "backward-goto"}))
        return "Write it as a loop, or patch by hand.";
    return "Give the file's -I and -D flags after `--`, and define every helper where the kernel "
           "can see it.";
}

void find_jumps(const std::vector<Statement>& body, Obstacles& obstacles) {
    for (const Statement& statement : body) {
        if (statement.kind == Statement::Kind::opaque && statement.name == "goto") {
            add_obstacle(obstacles, {"goto",
                                     "Where this jump leads is not followed, so it may pass the "
                                     "give, a drain or the release.",
                                     "Use `if`, `break` or `return` instead.", statement.place});
        }
        find_jumps(statement.body, obstacles);
        find_jumps(statement.other, obstacles);
    }
}

}  // namespace

void add_obstacle(Obstacles& obstacles, Obstacle obstacle) {
    const auto is_twin = [&](const Obstacle& other) {
        return other.id == obstacle.id && other.place.line == obstacle.place.line &&
               other.place.file == obstacle.place.file;
    };
    if (std::ranges::none_of(obstacles, is_twin)) obstacles.push_back(std::move(obstacle));
}

void find_unsafe_calls(const Flow& flow, Obstacles& obstacles) {
    check_concurrency(flow, obstacles);
    for (const Event& event : flow.events()) {
        if (!flow.may_be_registered(event)) continue;
        if (calls(event, {collective, tile_put, tile_get, tile_collective}))
            check_collective(flow, event, obstacles);
        if (is_transfer(event)) check_transfer(flow, event, obstacles);
        check_barrier(event, obstacles);
    }
}

void find_unread_code(const Subject& subject, Obstacles& obstacles) {
    for (const Kernel& instance : subject.layout.instances) {
        for (const Gap& gap : instance.gaps) {
            add_obstacle(obstacles,
                         {gap.id, "Part of the kernel was not read: " + gap.message + ".",
                          fix_for(gap), gap.place});
        }
        find_jumps(instance.body, obstacles);
    }
}

void find_unsafe_launches(const Subject& subject, Obstacles& obstacles) {
    const KernelLayout& layout = subject.layout;
    const bool has_launch =
        std::ranges::count(layout.uses, KernelUse::Kind::launch, &KernelUse::kind) > 0;
    if (!has_launch && layout.obstacles.empty()) {
        add_obstacle(
            obstacles,
            {"no-launch",
             "The file has no launch of the kernel, and each launch must add shared memory.",
             "Launch it from this file, or patch it and its launches by hand.", layout.place});
    }
    find_overlapping_grids(subject, obstacles);
}

}  // namespace shmemtune::tma
