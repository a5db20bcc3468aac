#include "advice/tma/registration.h"

#include "advice/tma/remedies.h"
#include "source/raw_text.h"
#include "support/format.h"

namespace shmemtune::tma {
namespace {

using enum ApiOperation;
using Written = WrittenStatement::Kind;

/// The position among the body's own statements of the one that the event is in.
std::size_t position_of(const Subject& subject, const Flow& flow, const Event& event) {
    const std::vector<std::size_t>& top = subject.file.statements[subject.layout.body].children;
    const std::vector<std::size_t>& around = flow.enclosing(event);
    if (around.size() < 2) return top.size();
    std::size_t statement = around[1];
    while (subject.file.statements[statement].parent.value_or(subject.layout.body) !=
           subject.layout.body)
        statement = *subject.file.statements[statement].parent;
    return static_cast<std::size_t>(std::ranges::find(top, statement) - top.begin());
}

/// Whether an #if is open at this offset of the kernel.
bool is_under_directive(const Subject& subject, std::size_t offset) {
    const TextRange before{subject.file.statements[subject.layout.body].range.begin, offset};
    int depth = 0;
    for (const std::string_view line : split(before.in(subject.file.text), '\n')) {
        const auto pieces = code_pieces(line, 2);
        if (pieces.size() < 2 || pieces[0] != "#") continue;
        depth += pieces[1].starts_with("if") ? 1 : pieces[1] == "endif" ? -1 : 0;
    }
    return depth != 0;
}

Obstacle divergent_exit(const Event& exit) {
    return {
        "divergent-exit",
        formatted("{} threads of a CTA return here, but all of them must give and release "
                  "together.",
                  exit.reach.uniformity == Uniformity::unknown ? "Perhaps only some" : "Only some"),
        "Turn the test round and put the rest of the kernel under it, so that every thread "
        "gets to the end.",
        exit.statement->place};
}

void release_at(const Subject& subject, const Flow& flow, const Event& exit, Draft& draft,
                Obstacles& obstacles) {
    const std::vector<std::size_t>& around = flow.enclosing(exit);
    const Point point = around.empty() ? Point{subject.layout.body, true} : Point{around.back()};
    if (exit.statement != nullptr && !is_uniform(exit)) {
        add_obstacle(obstacles, divergent_exit(exit));
    } else if (exit.statement != nullptr &&
               subject.file.statements[point.statement].kind != Written::exit) {
        add_obstacle(obstacles,
                     {"edit-in-macro",
                      "This macro returns from the kernel, and the release would go in its body.",
                      "Write the test and the return out.", exit.statement->place});
    } else {
        draft.steps[point].insert({Step::sync_block, Step::release});
    }
}

/// A conditional give may go with a release under the same condition.
bool lacks_release(const Flow& flow, const Event& exit) {
    if (!exit.is_exit() || !flow.may_be_registered(exit)) return false;
    const Events earlier =
        flow.before(exit, [](const Event& event) { return calls(event, {give_smem}); });
    const auto has = [&](const EventTest& test) {
        return std::ranges::any_of(earlier, [&](const Event* event) { return test(*event); });
    };
    return !has([](const Event& event) { return calls(event, {release_smem}); }) ||
           !has([&](const Event& event) {
               return calls(event, {give_smem}) && flow.enclosing(event).size() > 2;
           });
}

void release_on_exits(const Subject& subject, Draft& draft, Obstacles& obstacles) {
    for (const Flow& flow : Trial(subject, draft)) {
        for (const Event& event : flow.events()) {
            if (lacks_release(flow, event)) release_at(subject, flow, event, draft, obstacles);
        }
    }
}

bool has_barrier_between(const Events& events, const EventTest& is_other_end) {
    return std::ranges::none_of(events, [&](const Event* event) {
        return barrier_of(*event) != Group::block && is_other_end(*event);
    });
}

/// Whether the leader is sure to take the branch, so that it tests nothing but who a thread is.
bool picks_by_index(const Flow& flow, const Event& call, std::size_t guard) {
    const auto is_entry = [&](const Event& event) {
        return event.statement && point_of(*event.statement) == Point{guard};
    };
    const auto entry = std::ranges::find_if(flow.events(), is_entry);
    return entry != flow.events().end() && is_uniform(*entry) &&
           std::ranges::all_of(entry->next, [&](std::size_t next) {
               const Event& arm = flow.events()[next];
               return is_intrinsic(arm, {"arm"}) &&
                      (arm.reach.threads == call.reach.threads || !share_a_thread(arm, call));
           });
}

}  // namespace

void add_registration(const Subject& subject, Draft& draft, Obstacles& obstacles) {
    const std::vector<std::size_t>& top = subject.file.statements[subject.layout.body].children;
    const Trial trial(subject, {});
    std::size_t first = top.size();
    std::size_t last = 0;
    std::map<std::size_t, const Event*> divergent;
    std::set<std::size_t> exits;
    for (const Flow& flow : trial) {
        for (const Event& event : flow.events()) {
            if (event.statement == nullptr || (!is_transfer(event) && !event.is_exit())) continue;
            const std::size_t position = position_of(subject, flow, event);
            if (event.is_exit()) {
                exits.insert(position);
                if (!is_uniform(event)) divergent.emplace(position, &event);
            } else if (event.bytes.value_or(0) % 16 == 0) {
                first = std::min(first, position);
                last = std::max(last, position);
            }
        }
    }
    const auto is_usable = [&](std::size_t position, bool is_after) {
        if (position >= top.size()) return false;
        const WrittenStatement& statement = subject.file.statements[top[position]];
        return statement.is_editable && admits_barrier(trial, {top[position], is_after}) &&
               !is_under_directive(subject, is_after ? statement.range.end : statement.range.begin);
    };
    // The guards at the top return before anything is given.
    Point start{subject.layout.body};
    for (const std::size_t position : exits) {
        if (position < first && is_usable(position, true)) start = {top[position], true};
    }
    draft.steps[start] = {Step::give, Step::sync_block};
    // Threads may part once the memory is released.
    if (!divergent.empty() && divergent.begin()->first > last &&
        is_usable(divergent.begin()->first, false))
        draft.steps[{top[divergent.begin()->first]}].insert({Step::sync_block, Step::release});
    release_on_exits(subject, draft, obstacles);
}

void complete_registration(const Subject& subject, Draft& draft, Obstacles& obstacles) {
    release_on_exits(subject, draft, obstacles);
    const auto joins = [](const Event& event) { return barrier_of(event) == Group::block; };
    for (const Flow& flow : Trial(subject, {})) {
        const auto uses_tma = [&](const Event& event) { return flow.may_use_tma(event); };
        const auto is_work = [&](const Event& event) {
            return uses_tma(event) ||
                   (calls(event, {quiet, flush}) && api_of(event).scope != Scope::block);
        };
        for (const Event& event : flow.events()) {
            const bool is_give = calls(event, {give_smem});
            if ((!is_give && !calls(event, {release_smem})) || flow.profile().threads == 1)
                continue;
            const bool has_barrier =
                is_give ? !flow.may_be_oldest() ||
                              has_barrier_between(flow.after(event, joins), uses_tma)
                        : has_barrier_between(flow.before(event, joins), is_work);
            const std::size_t statement = flow.enclosing(event).back();
            if (!has_barrier && subject.file.statements[statement].callee == api_of(event).name)
                draft.steps[{statement, is_give}].insert(Step::sync_block);
        }
    }
}

std::vector<LeadersCall> find_leaders_calls(const Subject& subject, Obstacles& obstacles) {
    std::vector<LeadersCall> found;
    const auto& statements = subject.file.statements;
    for (const Flow& flow : Trial(subject, {})) {
        for (const Event& call : flow.events()) {
            if (!calls(call, {give_smem, release_smem}) || is_uniform(call)) continue;
            const std::vector<std::size_t>& around = flow.enclosing(call);
            const std::size_t statement = around.back();
            const std::size_t guard = around[std::max<std::size_t>(around.size(), 2) - 2];
            if (statements[statement].callee != api_of(call).name ||
                statements[guard].kind != Written::branch ||
                statements[guard].children.size() != 1 || !picks_by_index(flow, call, guard)) {
                add_obstacle(
                    obstacles,
                    {"partial-registration",
                     formatted("Perhaps only part of the CTA gets to {}, and not by a plain "
                               "test of the thread's index.",
                               api_of(call).name),
                     "Move the call to where every thread of the CTA makes it.",
                     call.statement->place});
            } else if (std::ranges::count(found, statement, &LeadersCall::statement) == 0) {
                found.push_back({statement, guard});
            }
        }
    }
    return found;
}

}  // namespace shmemtune::tma
