#pragma once

#include <initializer_list>

#include "advice/lint/lint.h"
#include "advice/lint/outline.h"

namespace shmemtune {

using EventTest = std::function<bool(const Event&)>;
using Events = std::vector<const Event*>;
using Operations = std::initializer_list<ApiOperation>;

bool calls(const Statement& statement, Operations operations);
bool calls(const Event& event, Operations operations);
bool is_intrinsic(const Event& event, std::initializer_list<std::string_view> names);
bool is_store(const Event& event);
bool is_cta_barrier(const Event& event);

/// The event must be an api call.
const ApiFunction& api_of(const Event& event);
/// Facts that are all unknown where the call has no such argument.
const ValueFacts& argument(const Event& event, std::optional<std::size_t> position);
bool has_same_peer(const Event& one, const Event& other);

std::int64_t thread_count(const Event& event);
int first_thread(const Event& event);
bool is_by_every_thread(const Event& event);
bool share_a_thread(const Event& one, const Event& other);

/// The innermost loop that can run more than once.
const LoopFacts* loop_of(const Event& event);
bool is_in(const Event& event, const LoopFacts& loop);

struct Remark {
    std::string_view id;
    Severity severity;
    std::string message;
    std::string fix;
};

LintFinding finding_at(const SourcePlace& place, const std::string& text, Remark remark);

/// One profile under the lint: the questions that rules ask of it, and what they find.
class Inspection {
public:
    Inspection(const KernelProfile& inspected, const Outline& its_outline, const Target& facts,
               std::vector<LintFinding>& findings);

    [[nodiscard]] Events calls_of(Operations operations) const;
    [[nodiscard]] bool any(const EventTest& test) const;
    [[nodiscard]] bool any_in(const LoopFacts& loop, const EventTest& test) const;
    [[nodiscard]] Events just_before(const Event& event) const;
    [[nodiscard]] Events just_after(const Event& event) const;

    /// Those that can precede or follow. A path ends at the first event that passes `stop`.
    [[nodiscard]] Events before(const Event& event, const EventTest& stop) const;
    [[nodiscard]] Events after(const Event& event, const EventTest& stop = {}) const;

    /// Whether one run gets to both in this order, with nothing on any path between them that is,
    /// or could hide, a remedy. A remedy under a condition counts, as the condition may hold.
    [[nodiscard]] bool follows(const Event& first, const Event& then,
                               const EventTest& remedy) const;

    /// Whether the conditions of one imply those of the other.
    [[nodiscard]] bool run_together(const Event& one, const Event& other) const;
    [[nodiscard]] bool runs_whenever(const Event& one, const Event& other) const;

    /// Whether nothing is hidden, so that an absence counts.
    [[nodiscard]] bool sees_all() const;

    /// The block size, unless the launch that gives it may be another kernel's.
    [[nodiscard]] std::optional<std::int64_t> threads() const;

    /// The give_smem that is in force at the event.
    [[nodiscard]] const Event* registration_at(const Event& event) const;

    [[nodiscard]] Sum first_value(const Event& event, std::optional<std::size_t> operand) const;
    [[nodiscard]] bool is_invariant(const Event& event, std::optional<std::size_t> operand,
                                    const LoopFacts& loop) const;

    void report(const Event& event, Remark remark, const Events& related = {});
    void report(const SourcePlace& place, const std::string& text, Remark remark,
                const Events& related);

    const KernelProfile& profile;
    const Outline& outline;
    const Target& target;

private:
    using Edges = std::vector<std::vector<std::size_t>>;

    [[nodiscard]] std::size_t index_of(const Event& event) const;
    [[nodiscard]] Events events_at(const std::vector<std::size_t>& indices) const;
    [[nodiscard]] Events marked(const std::vector<bool>& marks) const;
    [[nodiscard]] std::vector<bool> reachable(const Event& from, const Edges& edges,
                                              const EventTest& stop) const;
    [[nodiscard]] std::optional<std::set<std::string>> conditions(const Event& event) const;

    Edges next_;
    Edges previous_;
    Events gives_;
    std::vector<LintFinding>& findings_;
};

void check_tma(Inspection& kernel);
void check_calls(Inspection& kernel);
void check_ordering(Inspection& kernel);
void check_performance(Inspection& kernel);

/// For a typed call whose count is written as a number of bytes.
Remark byte_count_remark(const ApiFunction& api, std::string_view count);

}  // namespace shmemtune
