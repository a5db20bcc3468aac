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

/// The tests around the event, as they are written.
std::string conditions_of(const Subject& subject, const Flow& flow, const Event& event) {
    std::string text;
    for (const std::size_t index : flow.enclosing(event)) {
        const WrittenStatement& outer = subject.file.statements[index];
        if (outer.kind != Written::branch) continue;
        const TextRange head{outer.range.begin,
                             subject.file.statements[outer.children[0]].range.begin};
        text += join(code_pieces(head.in(subject.file.text)), "");
    }
    return text;
}

/// A conditional give may go with a release under the same condition.
bool lacks_release(const Subject& subject, const Flow& flow, const Event& exit) {
    if (!exit.is_exit() || !flow.may_be_registered(exit)) return false;
    const Events earlier =
        flow.before(exit, [](const Event& event) { return calls(event, {give_smem}); });
    return std::ranges::any_of(earlier, [&](const Event* give) {
        const std::string conditions = conditions_of(subject, flow, *give);
        return calls(*give, {give_smem}) &&
               (conditions.empty() || std::ranges::none_of(earlier, [&](const Event* other) {
                    return calls(*other, {release_smem}) &&
                           conditions_of(subject, flow, *other) == conditions;
                }));
    });
}

void release_on_exits(const Subject& subject, Draft& draft, Obstacles& obstacles) {
    for (const Flow& flow : Trial(subject, draft)) {
        for (const Event& event : flow.events()) {
            if (lacks_release(subject, flow, event))
                release_at(subject, flow, event, draft, obstacles);
        }
    }
}

bool has_barrier_between(const Events& events, const EventTest& is_other_end) {
    return std::ranges::none_of(
        events, [&](const Event* event) { return !joins_block(*event) && is_other_end(*event); });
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

/// The call, after the declarations before it that its arguments name. Empty if anything else under
/// the guard may set them.
std::vector<std::size_t> statements_to_move(const Subject& subject, const Flow& flow,
                                            std::size_t call) {
    const auto& statements = subject.file.statements;
    const auto pieces_of = [&](std::size_t index) {
        return code_pieces(statements[index].range.in(subject.file.text));
    };
    std::set<std::string_view> needed;
    const auto need_names_in = [&](std::size_t index) {
        for (const std::string_view piece : pieces_of(index)) {
            if (is_name(piece) && !piece.starts_with("nvshmem")) needed.insert(piece);
        }
    };
    need_names_in(call);
    std::vector<std::size_t> moved{call};
    const std::vector<std::size_t>& row = statements[*statements[call].parent].children;
    for (auto one = std::ranges::find(row.rbegin(), row.rend(), call) + 1; one != row.rend();
         ++one) {
        if (std::ranges::none_of(pieces_of(*one),
                                 [&](auto piece) { return needed.contains(piece); }))
            continue;
        const bool has_effect = std::ranges::any_of(flow.events(), [&](const Event& event) {
            return includes(flow.enclosing(event), *one) && !is_mark(event) &&
                   !calls(event, {ask_smem, query});
        });
        if (has_effect || !is_declaration(subject.file, *one)) return {};
        need_names_in(*one);
        moved.insert(moved.begin(), *one);
    }
    return moved;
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
                              has_barrier_between(flow.after(event, joins_block), uses_tma)
                        : has_barrier_between(flow.before(event, joins_block), is_work);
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
            if (!calls(call, {give_smem, release_smem})) continue;
            const auto differs = [](const ValueFacts& value) {
                return value.uniformity == Uniformity::varying || value.differs_between_warps;
            };
            if (std::ranges::any_of(call.operands, differs)) {
                add_obstacle(
                    obstacles,
                    {"partial-registration", "The threads of a CTA give different memory here.",
                     "Pass the same arguments from every thread.", call.statement->place});
            }
            if (is_uniform(call)) continue;
            const std::vector<std::size_t>& around = flow.enclosing(call);
            const std::size_t statement = around.back();
            const std::size_t guard = around[std::max<std::size_t>(around.size(), 2) - 2];
            const bool is_guarded = statements[statement].callee == api_of(call).name &&
                                    statements[guard].kind == Written::branch &&
                                    statements[guard].children.size() == 1 &&
                                    picks_by_index(flow, call, guard);
            const auto moved = is_guarded ? statements_to_move(subject, flow, statement)
                                          : std::vector<std::size_t>();
            if (moved.empty()) {
                add_obstacle(obstacles,
                             {"partial-registration",
                              formatted("Perhaps only part of the CTA gets to {}, and it cannot "
                                        "simply be moved out from under the test.",
                                        api_of(call).name),
                              "Move the call to where every thread of the CTA makes it, with the "
                              "same arguments.",
                              call.statement->place});
            } else if (std::ranges::count(found, moved, &LeadersCall::statements) == 0) {
                found.push_back({moved, guard});
            }
        }
    }
    return found;
}

}  // namespace shmemtune::tma
