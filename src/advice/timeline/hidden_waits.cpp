#include "advice/timeline/hidden_waits.h"

#include <map>

#include "stats/quantile.h"
#include "support/duration.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::timeline {
namespace {

constexpr double least_spread = 0.1;      ///< Of a rank's GPU time.
constexpr double most_unexplained = 0.3;  ///< Of the spread, once other work is added.
constexpr double bare_wait = 0.25;        ///< The least time against the most.

struct Varying {
    std::vector<Item*> items;  ///< One for each rank.
    double least = 0;
    double most = 0;
    bool is_long_on_most = false;

    [[nodiscard]] double ratio() const { return least / most; }
    [[nodiscard]] const std::string& name() const { return items.front()->name; }
};

double spread_of(const std::vector<double>& values) {
    return std::ranges::max(values) - std::ranges::min(values);
}

std::vector<Varying> inverse_kernels(std::vector<Scene>& scenes) {
    std::map<std::string_view, std::vector<Item*>> by_name;
    std::vector<double> work(scenes.size());
    std::vector<double> spans;
    for (std::size_t rank = 0; rank < scenes.size(); ++rank) {
        spans.push_back(static_cast<double>(scenes[rank].window.length()));
        for (Item& item : scenes[rank].items) {
            if (item.role != Role::work || item.count == 0) continue;
            work[rank] += static_cast<double>(item.time);
            if (item.operation == Operation::kernel && !item.role_is_stated) {
                by_name[item.name].push_back(&item);
            }
        }
    }
    std::vector<Varying> found;
    for (const auto& [name, items] : by_name) {
        if (items.size() != scenes.size()) continue;
        std::vector<double> times;
        for (const Item* item : items) times.push_back(static_cast<double>(item->time));
        const auto [least, most] = std::ranges::minmax(times);
        if (most <= 1.5 * least || most - least < least_spread * std::ranges::max(work)) continue;
        // The late rank may be late on the host, but only a telling name makes that believable.
        const double allowed = most_unexplained * (most - least);
        const bool evens_out = spread_of(work) <= allowed ||
                               (hints_at_wait(name) && spans[0] > 0 && spread_of(spans) <= allowed);
        if (evens_out)
            found.push_back({items, least, most, 2 * median_value(times) >= least + most});
    }
    return found;
}

/// The slow work and the wait for it mirror each other. A wait has a telling name, or it is long
/// on most ranks and far closer to nothing on the late one.
std::vector<Varying> waits_among(std::vector<Varying> kernels) {
    const auto lacks_hint = [](const Varying& kernel) { return !hints_at_wait(kernel.name()); };
    if (!std::ranges::all_of(kernels, lacks_hint)) {
        std::erase_if(kernels, lacks_hint);
        return kernels;
    }
    std::erase_if(kernels, [](const Varying& kernel) { return !kernel.is_long_on_most; });
    std::ranges::stable_sort(kernels, {}, &Varying::ratio);
    const double rival = kernels.size() > 1 ? kernels[1].ratio() : 1;
    if (kernels.empty() || kernels[0].ratio() >= bare_wait * rival) return {};
    return {kernels[0]};
}

}  // namespace

Findings infer_waits(std::vector<Scene>& scenes) {
    if (scenes.size() < 2) return {};
    const std::vector<Varying> kernels = inverse_kernels(scenes);
    Findings findings;
    for (const Varying& wait : waits_among(kernels)) {
        for (Item* item : wait.items) {
            item->role = wait.ratio() < bare_wait ? Role::wait : Role::exchange;
            item->role_is_inferred = true;
        }
        findings.push_back(
            {.id = "timeline-wait-inferred",
             .message =
                 formatted("`{}` is taken to wait for a peer: it takes from {} to {} on the "
                           "ranks, and is shortest where the rest takes longest.",
                           wait.name(), nanoseconds_text(wait.least), nanoseconds_text(wait.most)),
             .fix = "Check in its source that it spins. If not, name it with `--work NAME`.",
             .evidence = {inferred_from(wait.items.front()->evidence)}});
    }
    if (!findings.empty() || kernels.empty()) return findings;
    Finding doubt{.id = "timeline-wait-suspected",
                  .severity = Severity::warning,
                  .fix = "Name a kernel that spins with `--wait NAME`."};
    std::vector<std::string> names;
    for (const Varying& kernel : kernels) {
        names.push_back(formatted("`{}`", kernel.name()));
        doubt.evidence.push_back(inferred_from(kernel.items.front()->evidence));
    }
    doubt.message = formatted(
        "The time in {} differs between ranks, while their totals agree. A kernel may be waiting "
        "for a peer, and the times do not tell which.",
        list_of(names));
    return {doubt};
}

}  // namespace shmemtune::timeline
