#include "advice/kernel/profile.h"

#include <utility>

#include "advice/kernel/interpreter.h"
#include "advice/kernel/issuers.h"
#include "support/format.h"

namespace shmemtune {
namespace {

using namespace symbolic;

constexpr std::int64_t vector_bytes = 16;

/// A value's table and constant, over the threads that get to it.
struct Spread {
    Range range{endless, -endless};
    std::int64_t multiple = power_of_two_in(0);
    std::int64_t greatest_multiple = 1;  ///< Of any one thread's.
    bool differs_in_a_warp = false;
    bool differs_between_warps = false;
};

Spread spread_of(Value value, const Threads& threads) {
    Spread spread;
    std::optional<std::size_t> previous;
    for (std::size_t thread = 0; thread < most_threads; ++thread) {
        if (!threads[thread]) continue;
        const std::int64_t number = value->at(thread);
        spread.range = hull(spread.range, {number, number});
        spread.multiple = std::min(spread.multiple, power_of_two_in(number));
        spread.greatest_multiple = std::max(spread.greatest_multiple, power_of_two_in(number));
        if (!value->table) break;
        if (previous && value->at(*previous) != number &&
            *previous / warp_size == thread / warp_size)
            spread.differs_in_a_warp = true;
        previous = thread;
    }
    spread.differs_between_warps =
        spread.range.least != spread.range.most && count_warps(threads) > 1;
    return spread;
}

ValueFacts facts_of(Value value, const Path& path, const std::string& text) {
    const Spread spread = spread_of(value, path.threads);
    const Uniformity terms = value->level_of_terms();
    ValueFacts facts{.uniformity = terms,
                     .number = value->number(),
                     .text = text,
                     .canonical = value->text(),
                     .alignment = std::min(spread.multiple, value->multiple_of_terms())};
    if (spread.differs_in_a_warp) {
        const bool is_proven = terms <= Uniformity::warp && path.threads_are_exact;
        facts.uniformity = is_proven ? Uniformity::varying : Uniformity::unknown;
    } else if (value->table) {
        facts.uniformity = std::max(terms, Uniformity::warp);
    }
    facts.differs_between_warps =
        spread.differs_between_warps && terms <= Uniformity::cta && path.threads_are_exact;

    const Atom* pointer = value->pointer();
    if (!pointer) return facts;
    facts.space = pointer->space;
    facts.base = pointer->base;
    if (!facts.base) return facts;
    Sum offset = *value;
    std::erase(offset.terms, Term{pointer, 1});
    const Range range = offset.range_of_terms() + spread.range;
    if (range.least != -endless) facts.least_offset = range.least;
    if (range.most != endless) facts.most_offset = range.most;
    facts.is_misaligned =
        spread.greatest_multiple < std::min(vector_bytes, offset.multiple_of_terms());
    return facts;
}

void describe_size(Event& event, const ApiFunction& api) {
    const auto element = static_cast<std::int64_t>(api.element_bytes);
    if (element == 0) return;
    if (!api.count) {
        event.bytes = element;
    } else if (*api.count < event.operands.size()) {
        const ValueFacts& count = event.operands[*api.count];
        const bool is_simple = count.text.find_first_of("+-<>?&|^") == std::string::npos;
        event.bytes_text = element == 1 ? count.text
                           : is_simple  ? formatted("{} * {}", count.text, element)
                                        : formatted("({}) * {}", count.text, element);
        if (count.number >= 0 && count.number < endless / element)
            event.bytes = *count.number * element;
    }
    if (event.bytes && event.bytes_text.empty()) event.bytes_text = std::to_string(*event.bytes);
}

bool is_completion(const Node& node) {
    if (!node.statement || !node.statement->api) return false;
    const ApiOperation operation = node.statement->api->operation;
    return operation == ApiOperation::quiet || operation == ApiOperation::flush ||
           operation == ApiOperation::fence || operation == ApiOperation::barrier;
}

/// Searches the control flow for the nearest events of a kind.
class Successors {
public:
    explicit Successors(const std::vector<Node>& nodes) : nodes_(nodes), seen_in_(nodes.size()) {
        std::size_t events = 0;
        for (const Node& node : nodes) event_of_.push_back(node.is_event ? events++ : 0);
    }

    std::vector<std::size_t> after(std::size_t start, bool (*is_wanted)(const Node&)) {
        ++search_;
        std::vector<std::size_t> found;
        for (std::vector<std::size_t> open = nodes_[start].next; !open.empty();) {
            const std::size_t index = open.back();
            open.pop_back();
            if (std::exchange(seen_in_[index], search_) == search_) continue;
            if (is_wanted(nodes_[index])) {
                found.push_back(event_of_[index]);
            } else {
                open.insert(open.end(), nodes_[index].next.begin(), nodes_[index].next.end());
            }
        }
        std::ranges::sort(found);
        return found;
    }

private:
    const std::vector<Node>& nodes_;
    std::vector<std::size_t> event_of_;
    std::vector<std::size_t> seen_in_;
    std::size_t search_ = 0;
};

KernelProfile profile_under(const Kernel& kernel, Launch& launch,
                            const std::vector<const LaunchSite*>& sites) {
    Algebra algebra(launch.threads);
    const std::vector<Node> nodes = interpret(kernel, launch, algebra);
    const Threads block = first_threads(launch.threads);
    const auto is_event = [](const Node& node) { return node.is_event; };
    Successors successors(nodes);
    KernelProfile profile{
        .kernel = &kernel,
        .launch = sites.empty() ? nullptr : sites.front(),
        .ctas = volume_of(launch.grid),
        .threads = volume_of(launch.block),
        .first = successors.after(0, is_event),
        .launches = sites,
        .assumptions_used = {launch.assumptions_used.begin(), launch.assumptions_used.end()}};
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const Node& node = nodes[index];
        if (!node.is_event) continue;
        Event& event = profile.events.emplace_back(
            Event{.statement = node.statement,
                  .reach = reach_of(node.path, block, profile.threads.has_value()),
                  .loops = node.loops,
                  .through = node.through,
                  .next = successors.after(index, is_event)});
        for (std::size_t i = 0; i < node.operands.size(); ++i)
            event.operands.push_back(
                facts_of(node.operands[i], node.path, node.statement->operands[i].text));
        if (!node.statement || !node.statement->api) continue;
        describe_size(event, *node.statement->api);
        describe_callers(event, node.path, block, node.statement->api->scope);
        event.completed_by = successors.after(index, is_completion);
    }
    return profile;
}

}  // namespace

std::vector<KernelProfile> profile_kernel(const Kernel& kernel, const Assumptions& assumptions) {
    std::vector<std::pair<Launch, std::vector<const LaunchSite*>>> groups;
    for (const LaunchSite& site : kernel.launches) {
        Launch launch(kernel, &site, assumptions);
        const auto group = std::ranges::find_if(
            groups, [&](const auto& other) { return other.first.is_like(launch); });
        if (group == groups.end()) {
            groups.emplace_back(std::move(launch), std::vector{&site});
        } else {
            group->first.assumptions_used.merge(launch.assumptions_used);
            group->second.push_back(&site);
        }
    }
    if (groups.empty()) groups.push_back({Launch(kernel, nullptr, assumptions), {}});
    std::vector<KernelProfile> profiles;
    for (auto& [launch, sites] : groups) profiles.push_back(profile_under(kernel, launch, sites));
    return profiles;
}

}  // namespace shmemtune
