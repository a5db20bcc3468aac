#include "advice/lint/inspection.h"

namespace shmemtune {
namespace {

bool is_opaque(const Event& event) {
    return event.statement != nullptr && event.statement->kind == Statement::Kind::opaque;
}

EvidenceRef cite_line(const SourcePlace& place, const std::string& text) {
    return cite({place.file, place.line, text});
}

}  // namespace

bool calls(const Statement& statement, Operations operations) {
    return statement.api && includes(operations, statement.api->operation);
}

bool calls(const Event& event, Operations operations) {
    return event.statement != nullptr && calls(*event.statement, operations);
}

bool is_intrinsic(const Event& event, std::initializer_list<std::string_view> names) {
    return event.statement != nullptr && event.statement->kind == Statement::Kind::intrinsic &&
           includes(names, event.statement->name);
}

bool is_store(const Event& event) {
    return event.statement != nullptr && event.statement->kind == Statement::Kind::store;
}

bool is_cta_barrier(const Event& event) {
    return is_intrinsic(event, {"syncthreads", "block-vote", "grid-sync"}) ||
           (event.statement != nullptr && event.statement->api &&
            api_of(event).scope == Scope::block);
}

const ApiFunction& api_of(const Event& event) {
    return *event.statement->api;
}

const ValueFacts& argument(const Event& event, std::optional<std::size_t> position) {
    static const ValueFacts none;
    return position && *position < event.operands.size() ? event.operands[*position] : none;
}

bool has_same_peer(const Event& one, const Event& other) {
    const std::string& peer = argument(one, api_of(one).peer).canonical;
    return !peer.empty() && peer == argument(other, api_of(other).peer).canonical;
}

std::int64_t thread_count(const Event& event) {
    return std::count(event.reach.threads.begin(), event.reach.threads.end(), true);
}

int first_thread(const Event& event) {
    const std::vector<bool>& threads = event.reach.threads;
    const auto first = std::find(threads.begin(), threads.end(), true);
    return first == threads.end() ? 0 : static_cast<int>(first - threads.begin());
}

bool is_by_every_thread(const Event& event) {
    return event.reach.threads_are_exact && event.reach.threads.size() > 1 &&
           thread_count(event) == std::ssize(event.reach.threads);
}

bool share_a_thread(const Event& one, const Event& other) {
    for (std::size_t thread = 0; thread < one.reach.threads.size(); ++thread) {
        if (one.reach.threads[thread] && other.reach.threads[thread]) return true;
    }
    return false;
}

const LoopFacts* loop_of(const Event& event) {
    for (auto loop = event.loops.rbegin(); loop != event.loops.rend(); ++loop) {
        if (loop->trips.value_or(2) > 1) return &*loop;
    }
    return nullptr;
}

bool is_in(const Event& event, const LoopFacts& loop) {
    return std::ranges::count(event.loops, loop.statement, &LoopFacts::statement) > 0;
}

LintFinding finding_at(const SourcePlace& place, const std::string& text, Remark remark) {
    return {{std::string(remark.id),
             remark.severity,
             std::move(remark.message),
             std::move(remark.fix),
             {cite_line(place, text)}},
            place};
}

Inspection::Inspection(const KernelProfile& inspected, const Outline& its_outline,
                       const Target& facts, std::vector<LintFinding>& findings)
    : profile(inspected),
      outline(its_outline),
      target(facts),
      previous_(inspected.events.size()),
      gives_(calls_of({ApiOperation::give_smem})),
      findings_(findings) {
    for (const Event& event : profile.events) {
        next_.push_back(event.next);
        for (const std::size_t next : event.next) previous_[next].push_back(index_of(event));
    }
}

std::size_t Inspection::index_of(const Event& event) const {
    return static_cast<std::size_t>(&event - profile.events.data());
}

Events Inspection::events_at(const std::vector<std::size_t>& indices) const {
    Events events;
    for (const std::size_t index : indices) events.push_back(&profile.events[index]);
    return events;
}

Events Inspection::calls_of(Operations operations) const {
    Events found;
    for (const Event& event : profile.events) {
        if (calls(event, operations)) found.push_back(&event);
    }
    return found;
}

bool Inspection::any(const EventTest& test) const {
    return std::ranges::any_of(profile.events, test);
}

bool Inspection::any_in(const LoopFacts& loop, const EventTest& test) const {
    return any([&](const Event& event) {
        return is_in(event, loop) && (is_opaque(event) || test(event));
    });
}

Events Inspection::just_before(const Event& event) const {
    return events_at(previous_[index_of(event)]);
}

Events Inspection::just_after(const Event& event) const {
    return events_at(event.next);
}

std::vector<bool> Inspection::reachable(const Event& from, const Edges& edges,
                                        const EventTest& stop) const {
    std::vector<bool> seen(edges.size());
    std::vector<std::size_t> open = edges[index_of(from)];
    while (!open.empty()) {
        const std::size_t index = open.back();
        open.pop_back();
        if (seen[index]) continue;
        seen[index] = true;
        if (!stop || !stop(profile.events[index]))
            open.insert(open.end(), edges[index].begin(), edges[index].end());
    }
    return seen;
}

Events Inspection::marked(const std::vector<bool>& marks) const {
    Events events;
    for (const Event& event : profile.events) {
        if (marks[index_of(event)]) events.push_back(&event);
    }
    return events;
}

Events Inspection::before(const Event& event, const EventTest& stop) const {
    return marked(reachable(event, previous_, stop));
}

Events Inspection::after(const Event& event, const EventTest& stop) const {
    return marked(reachable(event, next_, stop));
}

bool Inspection::follows(const Event& first, const Event& then, const EventTest& remedy) const {
    const auto is_end = [&](const Event& event) { return &event == &first || &event == &then; };
    const std::vector<bool> onward = reachable(first, next_, is_end);
    if (!onward[index_of(then)]) return false;
    const std::vector<bool> backward = reachable(then, previous_, is_end);
    return !any([&](const Event& event) {
        const std::size_t index = index_of(event);
        return onward[index] && backward[index] && !is_end(event) &&
               (is_opaque(event) || remedy(event));
    }) && run_together(first, then);
}

std::optional<std::set<std::string>> Inspection::conditions(const Event& event) const {
    if (event.statement == nullptr) return std::set<std::string>();
    return outline.conditions(*event.statement, first_thread(event));
}

bool Inspection::runs_whenever(const Event& one, const Event& other) const {
    const auto needed = conditions(one);
    const auto given = conditions(other);
    return needed && given && std::ranges::includes(*given, *needed);
}

bool Inspection::run_together(const Event& one, const Event& other) const {
    return runs_whenever(one, other) || runs_whenever(other, one);
}

bool Inspection::sees_all() const {
    return profile.kernel->gaps.empty();
}

std::optional<std::int64_t> Inspection::threads() const {
    if (profile.launch != nullptr && profile.launch->may_be_another_kernel) return std::nullopt;
    return profile.threads;
}

const Event* Inspection::registration_at(const Event& event) const {
    const auto is_release = [](const Event& other) {
        return calls(other, {ApiOperation::release_smem});
    };
    const auto give = std::ranges::find_if(
        gives_, [&](const Event* candidate) { return follows(*candidate, event, is_release); });
    return give == gives_.end() ? nullptr : *give;
}

Sum Inspection::first_value(const Event& event, std::optional<std::size_t> operand) const {
    const Statement& statement = *event.statement;
    if (!operand || *operand >= statement.operands.size())
        return {0, {{"missing " + std::to_string(index_of(event)), 1}}};
    return outline.first_value(statement.operands[*operand], statement, first_thread(event));
}

bool Inspection::is_invariant(const Event& event, std::optional<std::size_t> operand,
                              const LoopFacts& loop) const {
    const std::vector<Expression>& operands = event.statement->operands;
    return operand && *operand < operands.size() &&
           outline.is_invariant(operands[*operand], *loop.statement);
}

void Inspection::report(const SourcePlace& place, const std::string& text, Remark remark,
                        const Events& related) {
    LintFinding found = finding_at(place, text, std::move(remark));
    found.kernel = profile.kernel->name;
    for (const Event* event : related)
        found.finding.evidence.push_back(
            cite_line(event->statement->place, event->statement->text));
    findings_.push_back(std::move(found));
}

void Inspection::report(const Event& event, Remark remark, const Events& related) {
    report(event.statement->place, event.statement->text, std::move(remark), related);
}

}  // namespace shmemtune
