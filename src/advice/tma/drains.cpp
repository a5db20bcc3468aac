#include "advice/tma/drains.h"

#include "advice/tma/remedies.h"
#include "support/format.h"

namespace shmemtune::tma {
namespace {

using enum ApiOperation;
using Need = Hazard::Need;

Obstacle unmended(const Hazard& hazard) {
    const std::size_t put_line = hazard.put->statement->place.line;
    const SourcePlace& place = hazard.at->statement->place;
    if (hazard.need == Need::proxy_fence) {
        return {
            "no-place-to-fence",
            formatted("The put of line {} would read this write by TMA, and the proxy fence "
                      "between them belongs in a macro or in a helper that others share.",
                      put_line),
            "Add fence.proxy.async.shared::cta there yourself, or move the put into the kernel.",
            place};
    }
    return {"no-place-to-drain",
            formatted("This relies on the put of line {} being done, and the drain between them "
                      "belongs in a macro or in a helper that others share.",
                      put_line),
            "Have all of the put's threads call nvshmem_quiet() and synchronise after it, or move "
            "both into the kernel.",
            place};
}

bool apply_first_new(const Subject& subject, const std::vector<Remedy>& remedies, Draft& draft) {
    for (const Remedy& remedy : remedies) {
        // A helper cannot tell which instance of the kernel calls it.
        const auto& statements = subject.file.statements;
        if (!subject.condition.empty() && !statements[subject.layout.body].range.holds(
                                              statements[remedy.point.statement].range.begin))
            continue;
        const auto present = draft.steps.find(remedy.point);
        if (present != draft.steps.end() && std::ranges::includes(present->second, remedy.steps))
            continue;
        draft.steps[remedy.point].insert(remedy.steps.begin(), remedy.steps.end());
        if (const auto needless = leaders_drain(subject, remedy)) draft.removed.insert(*needless);
        return true;
    }
    return false;
}

/// The barrier that the draft puts at a point, which is the last one inside the point's mark.
const Event* barrier_at(const Flow& flow, const Event& mark, Point point) {
    const auto is_other = [&](const Event& event) {
        return is_mark(event) || event.statement == nullptr;
    };
    for (const Event* step :
         point.is_after ? flow.before(mark, is_other) : flow.after(mark, is_other)) {
        if (is_intrinsic(*step, {"syncthreads", "syncwarp"}) && is_drafted(*step)) return step;
    }
    return nullptr;
}

bool stands_beside_barrier(const Trial& trial, Point point) {
    return holds_at(trial, point, [&](const Flow& flow, const Event& mark) {
        const Event* barrier = barrier_at(flow, mark, point);
        const auto are_barriers = [&](const Events& events) {
            return std::ranges::all_of(events, [&](const Event* event) {
                const bool only_joins =
                    is_intrinsic(*event, {"syncthreads", "syncwarp", "grid-sync"}) ||
                    calls(*event, {ApiOperation::barrier, sync});
                return (is_mark(*event) && !is_intrinsic(*event, {"spin"})) ||
                       (only_joins && barrier_of(*event) >= barrier_of(*barrier));
            });
        };
        const auto is_work = [](const Event& event) { return !is_mark(event); };
        return barrier != nullptr && (are_barriers(flow.after(*barrier, is_work)) ||
                                      are_barriers(flow.before(*barrier, is_work)));
    });
}

void drop_needless_steps(const Subject& subject, Draft& draft) {
    for (auto& [point, steps] : draft.steps) {
        if (steps.contains(Step::quiet)) std::erase_if(steps, is_flush);
        if (steps.contains(Step::sync_block)) steps.erase(Step::sync_warp);
        const auto is_barrier = [](Step step) {
            return step == Step::sync_warp || step == Step::sync_block;
        };
        if (std::ranges::any_of(steps, is_barrier) && !steps.contains(Step::give) &&
            stands_beside_barrier(Trial(subject, draft), point))
            std::erase_if(steps, is_barrier);
    }
    std::erase_if(draft.steps, [](const auto& entry) { return entry.second.empty(); });
}

/// The protocol asks for a drain before each release, also where today's NVSHMEM needs none.
void drain_before_releases(const Subject& subject, const Trial& trial, Draft& draft) {
    for (const Flow& flow : trial) {
        for (const Event& release : flow.events()) {
            if (!calls(release, {release_smem}) || !is_drafted(release)) continue;
            const auto uses_tma = [&](const Event& event) { return flow.may_use_tma(event); };
            const Events earlier = flow.before(release, uses_tma);
            const auto has = [&](const EventTest& test) {
                return std::ranges::any_of(earlier,
                                           [&](const Event* event) { return test(*event); });
            };
            if (!has(uses_tma) || has([](const Event& event) { return calls(event, {quiet}); }))
                continue;
            const std::size_t statement = flow.enclosing(release).back();
            draft.steps[{statement, statement == subject.layout.body}].insert(Step::quiet);
        }
    }
}

}  // namespace

std::optional<Obstacle> add_drains(const Subject& subject, Draft& draft) {
    // Each round adds a step that the draft lacked, so the rounds come to an end.
    for (bool is_clean = false; !is_clean;) {
        const Trial trial(subject, draft);
        is_clean = true;
        for (const Flow& flow : trial) {
            const std::optional<Hazard> hazard = first_hazard(flow);
            if (!hazard) continue;
            if (!apply_first_new(subject, remedies_for(subject, trial, flow, *hazard), draft))
                return unmended(*hazard);
            is_clean = false;
            break;
        }
        if (is_clean) drain_before_releases(subject, trial, draft);
    }
    drop_needless_steps(subject, draft);
    return std::nullopt;
}

}  // namespace shmemtune::tma
