#include "advice/tma/remedies.h"

#include <ranges>

#include "source/raw_text.h"

namespace shmemtune::tma {
namespace {

using enum ApiOperation;
using Need = Hazard::Need;
using Written = WrittenStatement::Kind;

Steps with_barrier(Steps steps, Group group) {
    if (group != Group::thread)
        steps.insert(group == Group::warp ? Step::sync_warp : Step::sync_block);
    return steps;
}

class Remedies {
public:
    Remedies(const Subject& subject, const Trial& trial, const Flow& flow, const Hazard& hazard)
        : subject_(subject), trial_(trial), flow_(flow), hazard_(hazard) {}

    std::vector<Remedy> list() {
        const Event& put = *hazard_.put;
        const Group own = group_of(api_of(put).scope);
        if (hazard_.need == Need::proxy_fence) {
            // Every writer should fence before a barrier, and a block put starts with one.
            if (own != Group::block) add_before(put, {Step::proxy_fence}, Group::block, false);
            add_beside(put, false, {Step::proxy_fence});
        } else if (hazard_.need == Need::barrier) {
            const auto& around = flow_.enclosing(*hazard_.drain);
            for (const std::size_t statement : around | std::views::reverse) {
                if (!includes(flow_.enclosing(*hazard_.at), statement))
                    add({statement, true}, {}, hazard_.group);
            }
            add_before(*hazard_.at, {}, hazard_.group, true);
        } else if (hazard_.need == Need::flush) {
            const Step flush_own = own == Group::block  ? Step::flush_block
                                   : own == Group::warp ? Step::flush_warp
                                                        : Step::flush;
            if (!calls(*hazard_.at, {flush})) add_beside(put, true, {flush_own});
            add_before(*hazard_.at, {Step::flush}, hazard_.group, true);
            add_beside(put, true, {flush_own});
        } else {
            add_before(*hazard_.at, {Step::quiet}, hazard_.group, true);
        }
        // This makes the put as synchronous as it was, whatever follows it.
        if (hazard_.need != Need::proxy_fence) {
            add_beside(put, true, with_barrier({Step::quiet}, own));
            for (const std::size_t statement : flow_.enclosing(put) | std::views::reverse) {
                if (!includes(flow_.enclosing(*hazard_.at), statement))
                    add({statement, true}, {Step::quiet}, own);
            }
        }
        return std::move(remedies_);
    }

private:
    void add(Point point, Steps steps, Group group) {
        const auto has_whole_warps = [](const Flow& /*flow*/, const Event& event) {
            return event.reach.uniformity <= Uniformity::warp;
        };
        if (point.statement == subject_.layout.body) return;
        if (group == Group::block && !admits_barrier(trial_, point)) return;
        if (group == Group::warp && !holds_at(trial_, point, has_whole_warps)) return;
        remedies_.push_back({point, with_barrier(std::move(steps), group)});
    }

    /// Whoever makes the call also gets to both sides of a statement that is only that call.
    void add_beside(const Event& call, bool is_after, Steps steps) {
        const std::size_t statement = flow_.enclosing(call).back();
        if (subject_.file.statements[statement].callee == api_of(call).name || !is_after)
            remedies_.push_back({{statement, is_after}, std::move(steps)});
    }

    [[nodiscard]] std::optional<std::size_t> barrier_before(std::size_t statement) const {
        const auto& statements = subject_.file.statements;
        if (!statements[statement].parent) return std::nullopt;
        const WrittenStatement& parent = statements[*statements[statement].parent];
        const auto at = std::ranges::find(parent.children, statement);
        const bool has_one = parent.kind == Written::braces && at != parent.children.begin() &&
                             statements[at[-1]].callee == "__syncthreads" &&
                             statements[at[-1]].is_editable;
        return has_one ? std::optional(at[-1]) : std::nullopt;
    }

    /// Before the statements around the event, from the inside out, but outside any loop first.
    void add_before(const Event& event, const Steps& steps, Group group, bool must_follow_put) {
        std::vector<std::size_t> around = flow_.enclosing(event);
        if (calls(event, {release_smem})) {
            const std::size_t statement = around.back();
            remedies_.push_back({{statement, statement == subject_.layout.body},
                                 with_barrier(steps, Group::block)});
        }
        if (must_follow_put) {
            std::erase_if(around, [&](std::size_t one) {
                return includes(flow_.enclosing(*hazard_.put), one);
            });
            const auto loop = std::ranges::find_if(around, [&](std::size_t one) {
                return subject_.file.statements[one].kind == Written::loop;
            });
            if (loop != around.end()) around.erase(loop + 1, around.end());
        }
        for (const std::size_t statement : around | std::views::reverse) {
            const std::size_t known = remedies_.size();
            // A barrier that is there already can serve.
            if (const auto barrier = barrier_before(statement);
                barrier && group == Group::block && !steps.empty())
                add({*barrier, false}, steps, group);
            add({statement, false}, steps, group);
            for (Remedy& remedy : remedies_ | std::views::drop(known)) remedy.precedes = statement;
            if (remedies_.size() > known) return;
        }
    }

    const Subject& subject_;
    const Trial& trial_;
    const Flow& flow_;
    const Hazard& hazard_;
    std::vector<Remedy> remedies_;
};

/// Whether a test does nothing but read.
bool is_plain_test(std::string_view head) {
    const auto pieces = code_pieces(head);
    for (std::size_t i = 2; i + 1 < pieces.size(); ++i) {
        const bool is_call = is_name(pieces[i]) && pieces[i + 1] == "(";
        const bool is_assignment =
            pieces[i] == "=" && pieces[i + 1] != "=" && !contains("=!<>", pieces[i - 1]);
        if (is_call || is_assignment) return false;
    }
    return !contains(head, "++") && !contains(head, "--");
}

/// Whether a variable of the test would be left unused without it, which compilers warn of.
bool has_last_use(std::string_view head, std::string_view function) {
    const auto test = code_pieces(head);
    const auto all = code_pieces(function);
    for (std::size_t i = 2; i + 1 < test.size(); ++i) {
        if (is_name(test[i]) && test[i + 1] != "." && test[i - 1] != "." &&
            std::ranges::count(all, test[i]) <= std::ranges::count(test, test[i]) + 1)
            return true;
    }
    return false;
}

}  // namespace

std::vector<Remedy> remedies_for(const Subject& subject, const Trial& trial, const Flow& flow,
                                 const Hazard& hazard) {
    return Remedies(subject, trial, flow, hazard).list();
}

std::optional<std::size_t> leaders_drain(const Subject& subject, const Remedy& remedy) {
    const auto& statements = subject.file.statements;
    if (!remedy.precedes || !subject.condition.empty()) return std::nullopt;
    const WrittenStatement& guard = statements[*remedy.precedes];
    if (guard.kind != Written::branch || guard.children.size() != 1) return std::nullopt;
    const WrittenStatement& arm = statements[guard.children[0]];
    const bool has_row = arm.kind == Written::braces && !arm.children.empty();
    const std::size_t first = has_row ? arm.children[0] : guard.children[0];
    const std::string& call = statements[first].callee;
    const bool is_replaced = remedy.steps.contains(Step::quiet)
                                 ? is_one_of(call, {"nvshmem_quiet", "nvshmem_fence"})
                                 : remedy.steps.contains(Step::flush) && call == "nvshmemx_flush";
    const std::string_view text = subject.file.text;
    if (!is_replaced || !statements[first].is_editable || !arm.is_editable) return std::nullopt;
    const std::string_view head = TextRange{guard.range.begin, arm.range.begin}.in(text);
    if (!is_plain_test(head) || contains(guard.range.in(text), "#")) return std::nullopt;
    if (arm.children.size() > 1) return first;
    const std::string_view function = statements[body_around(subject.file, first)].range.in(text);
    return has_last_use(head, function) ? std::nullopt : remedy.precedes;
}

bool admits_barrier(const Trial& trial, Point point) {
    return holds_at(trial, point, [](const Flow& flow, const Event& event) {
        return is_uniform(event) && !barrier_may_deadlock(flow, event);
    });
}

}  // namespace shmemtune::tma
