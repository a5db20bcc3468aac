#include "advice/tma/hazards.h"

#include "advice/lint/tma_facts.h"

namespace shmemtune::tma {
namespace {

using enum ApiOperation;
using Need = Hazard::Need;

constexpr std::size_t lanes = 32;

/// PTX does not say which lane of a warp is elected, so all of them count.
std::vector<std::size_t> issuers_of(const Flow& flow, const Event& put) {
    const bool is_block = api_of(put).scope == Scope::block;
    std::vector<std::size_t> issuers;
    for (std::size_t thread = 0; thread < put.reach.threads.size(); ++thread) {
        const bool is_chosen = !is_block || (thread == staging_sender && flow.may_stage(put)) ||
                               (thread < lanes && flow.may_go_direct(put));
        if (put.reach.threads[thread] && is_chosen) issuers.push_back(thread);
    }
    return issuers;
}

/// Follows one non-blocking put along every path, until it is drained and its group knows so.
class Pursuit {
public:
    Pursuit(const Flow& flow, const Event& put, Need duty)
        : flow_(flow), put_(put), duty_(duty), issuers_(issuers_of(flow, put)) {}

    std::optional<Hazard> run() {
        std::deque<State> open;
        for (const std::size_t next : put_.next)
            open.push_back({next, Phase::pending, group_of(api_of(put_).scope)});
        for (std::set<State> seen; !open.empty() && !found_; open.pop_front()) {
            State state = open.front();
            const Event& event = flow_.events()[state.event];
            if (!seen.insert(state).second || !goes_on(state, event)) continue;
            for (const std::size_t next : event.next) {
                state.event = next;
                open.push_back(state);
            }
        }
        return found_;
    }

private:
    /// After a group's quiet every thread has drained, but perhaps after the leader's fence.
    enum class Phase { pending, drained, unfenced };

    struct State {
        std::size_t event;
        Phase phase;
        Group group;
        bool is_aside = false;  ///< On a side of a branch that no issuer takes.
        const Event* drain = nullptr;

        auto operator<=>(const State&) const = default;
    };

    bool fail(Need need, const State& state, const Event& event) {
        found_ = Hazard{need, &put_, &event, state.group, state.drain};
        return false;
    }

    [[nodiscard]] std::size_t issuers_at(const Event& event) const {
        return std::ranges::count_if(issuers_, [&](auto one) { return event.reach.threads[one]; });
    }

    bool goes_on(State& state, const Event& event) {
        if (state.phase == Phase::unfenced) {
            if (calls(event, {quiet, fence, barrier, put_signal, release_smem}) ||
                is_intrinsic(event, {"threadfence", "grid-sync"}))
                return false;
            return !announces(event) || fail(Need::quiet, state, event);
        }
        // Where the sides meet again, the issuers' own path tells what has happened.
        const bool has_issuer = issuers_at(event) > 0;
        if (state.is_aside && has_issuer) return false;
        state.is_aside = !has_issuer;
        if (is_mark(event) || (state.is_aside && state.group == Group::thread)) return true;
        return state.phase == Phase::pending ? goes_on_pending(state, event)
                                             : goes_on_drained(state, event);
    }

    bool goes_on_pending(State& state, const Event& event) {
        if (state.is_aside || !drains(event)) {
            if (relies(event)) return fail(duty_, state, event);
            state.group = std::max(state.group, barrier_of(event));
            return true;
        }
        if (state.group > Group::thread && issuers_at(event) < issuers_.size())
            return fail(duty_, state, event);
        const Group own = group_of(api_of(event).scope);
        if (state.group == Group::thread && own == Group::thread) return false;
        const bool is_fenced =
            duty_ == Need::flush || !calls(event, {quiet}) || own == Group::thread;
        state.drain = &event;
        state.phase = is_fenced || own < state.group ? Phase::drained : Phase::unfenced;
        // A group's fence does not end in a barrier in every release.
        return !is_fenced || own < state.group || calls(event, {fence});
    }

    bool goes_on_drained(const State& state, const Event& event) {
        const bool joins = barrier_of(event) >= std::max(state.group, Group::warp);
        if (!state.is_aside && joins) return false;
        const bool is_issuers_own =
            issuers_.size() == 1 && !state.is_aside && thread_count(event) == 1;
        if (is_issuers_own || calls(event, {quiet, fence, flush, release_smem}) ||
            is_intrinsic(event, {"threadfence"}))
            return true;
        // Loads are no events, but what they read ends in a store.
        const bool may_tell = relies(event) || (duty_ == Need::quiet && is_store(event));
        return !may_tell || fail(Need::barrier, state, event);
    }

    [[nodiscard]] bool drains(const Event& event) const {
        if (!calls(event, {quiet, fence, flush, barrier}) ||
            api_of(event).route != Route::automatic)
            return false;
        if (calls(event, {barrier})) return !flow_.may_be_oldest();
        if (!calls(event, {flush})) return true;
        // A group's flush drains only its first thread, which is enough for a put of that scope.
        const Scope scope = api_of(event).scope;
        const std::size_t stride = scope == Scope::warp ? lanes : put_.reach.threads.size();
        return duty_ == Need::flush &&
               (scope == Scope::thread || scope == api_of(put_).scope ||
                std::ranges::all_of(issuers_, [&](auto one) { return one % stride == 0; }));
    }

    [[nodiscard]] bool relies(const Event& event) const {
        if (duty_ == Need::quiet) {
            return announces(event) || is_intrinsic(event, {"threadfence", "grid-sync"}) ||
                   calls(event,
                         {quiet, fence, barrier, get, scalar_get, strided_get, release_smem});
        }
        // Before 3.8, a thread's or a warp's put returns while its last part is still in the tile.
        const bool holds_tile =
            flow_.may_be_oldest() && flow_.may_stage(put_) && api_of(put_).scope != Scope::block;
        return calls(event, {flush}) || (holds_tile && flow_.may_stage(event)) ||
               (flow_.may_go_direct(put_) && flow_.may_write_shared(event) &&
                may_hit_source(event));
    }

    [[nodiscard]] bool may_hit_source(const Event& write) const {
        const auto source = argument(put_, api_of(put_).source).base;
        const auto target = is_store(write) ? argument(write, 0).base : std::nullopt;
        return !source || !target || source == target;
    }

    /// Whether another thread, CTA or PE may take the event as the sign that the data is there.
    [[nodiscard]] bool announces(const Event& event) const {
        if (calls(event, {put})) return !flow_.may_use_tma(event);
        if (calls(event, {signal, put_signal, scalar_put, strided_put, atomic, sync, collective,
                          tile_put, tile_get, tile_collective}) ||
            is_intrinsic(event, {"named-barrier", "asm"}))
            return true;
        if (is_intrinsic(event, {"syncthreads"})) return !is_uniform(event);
        const bool is_atomic = is_intrinsic(event, {"atomic"});
        if (!is_atomic && !is_store(event)) return false;
        const ValueFacts& address = argument(event, 0);
        if (address.space == Space::local) return false;
        // The threads of a block put have met at its end, and need no flag to tell each other.
        if (address.space == Space::shared && api_of(put_).scope == Scope::block) return false;
        const bool is_bulk =
            address.uniformity > Uniformity::warp && address.base && !event.loops.empty();
        return is_atomic || !is_bulk;
    }

    const Flow& flow_;
    const Event& put_;
    Need duty_;
    std::vector<std::size_t> issuers_;
    std::optional<Hazard> found_;
};

std::optional<Hazard> unfenced_write(const Flow& flow, const Event& put) {
    for (const Event* earlier : flow.before(
             put, [](const Event& event) { return is_intrinsic(event, {"proxy-fence"}); })) {
        if (flow.may_write_shared(*earlier))
            return Hazard{Need::proxy_fence, &put, earlier, group_of(api_of(put).scope)};
    }
    return std::nullopt;
}

bool may_wait(const Event& event) {
    if (is_intrinsic(event, {"spin", "named-barrier", "asm"})) return true;
    if (!calls(event, {wait, barrier, sync, collective, tile_collective})) return false;
    const auto is_shared = [](const ValueFacts& value) {
        return value.uniformity <= Uniformity::cta;
    };
    return !is_uniform(event) || !std::ranges::all_of(event.operands, is_shared);
}

}  // namespace

std::optional<Hazard> first_hazard(const Flow& flow) {
    for (const Need duty : {Need::quiet, Need::flush}) {
        for (const Event& event : flow.events()) {
            if (!calls(event, {put}) || !api_of(event).nonblocking || !flow.may_use_tma(event))
                continue;
            if (auto hazard = Pursuit(flow, event, duty).run()) return hazard;
        }
    }
    for (const Event& event : flow.events()) {
        if (!flow.may_go_direct(event)) continue;
        if (auto hazard = unfenced_write(flow, event)) return hazard;
    }
    return std::nullopt;
}

bool barrier_may_deadlock(const Flow& flow, const Event& event) {
    if (flow.profile().threads == 1) return false;
    return std::ranges::any_of(flow.before(event, joins_block), [&](const Event* one) {
        return !joins_block(*one) && may_wait(*one);
    });
}

}  // namespace shmemtune::tma
