#include "experiment/workload/choice.h"

#include <cmath>
#include <tuple>

#include "experiment/workload/standings.h"

namespace shmemtune::tune::workload {
namespace {

/// The simplest of those that are tied with the peak and worth the change.
Shape winner_of(const Request& request, const Standings& standings) {
    std::vector<Shape> tied = standings.allowed();
    if (tied.empty()) return baseline;
    const double to_beat = request.allows(baseline) ? standings.speed(baseline).value_or(0) : 0;
    const double least = std::max(*standings.speed(tied.front()) * standings.tied_share(),
                                  to_beat * (1 + request.threshold));
    std::erase_if(tied, [&](const Shape& shape) { return *standings.speed(shape) < least; });
    if (tied.empty()) return baseline;
    return std::ranges::min(tied, {}, [](const Shape& shape) {
        return std::tuple(shape.ctas, shape.route, shape.scope);
    });
}

/// The search's figure for it may be lucky or unlucky, so its neighbours are measured with it.
std::vector<Shape> lean_ladder(const Record& record, const Shape& lean) {
    std::vector<Shape> ladder;
    const int step = std::max(1, lean.ctas / 25);
    for (const int more : {-step, -1, 0, 1, step, 2 * step, 4 * step}) {
        Shape shape = lean;
        shape.ctas += more;
        if (shape.ctas < 1 || (more != 0 && shape.ctas > record.machine->sms)) continue;
        if (record.request.allows(shape) && !record.fault_of(shape) && !includes(ladder, shape))
            ladder.push_back(shape);
    }
    return ladder;
}

Picks picks_of(const Record& record, std::int64_t size, const Standings& standings) {
    const auto fastest = [&](Path route) {
        const std::vector<Shape> shapes = standings.allowed(route);
        return shapes.empty() ? std::nullopt : std::optional(shapes.front());
    };
    Picks picks{size, winner_of(record.request, standings), fastest(Path::plain),
                fastest(Path::staged)};
    if (!standings.all().empty() && !record.request.allows(standings.all().front()))
        picks.unlimited = standings.all().front();
    if (const auto lean = standings.leanest(lean_share)) picks.lean = lean_ladder(record, *lean);
    return picks;
}

/// With the fewest rounds, a single pair that goes the other way leaves a gain unconfirmed.
bool is_narrow_lead(const Picks& picks, const Standings& standings) {
    constexpr double deviations = 6;
    const auto before = standings.speed(baseline);
    return picks.winner != baseline && before &&
           std::abs(std::log(*standings.speed(picks.winner) / *before)) <
               deviations * standings.noise();
}

}  // namespace

int least_rounds(std::size_t sizes) {
    // Each size can put one pattern of signs of its own among the 5% that are most extreme.
    int rounds = 6;
    while (0.05 * std::exp2(rounds - 1) < 1.4 * static_cast<double>(sizes)) ++rounds;
    return rounds;
}

Choice choose(const Record& record, int launches_left) {
    constexpr int rounds_for_a_narrow_lead = 12;
    Choice choice{.first_batch = record.batches.size()};
    const int least = least_rounds(record.request.sizes.size());
    int wanted = least;
    bool policy_costs = false;
    bool stages = false;
    std::int64_t largest_lead = record.request.sizes.back();
    for (const std::int64_t size : record.request.sizes) {
        const Standings standings(record, size);
        const Picks& picks = choice.picks.emplace_back(picks_of(record, size, standings));
        if (is_narrow_lead(picks, standings)) wanted = std::max(least, rounds_for_a_narrow_lead);
        if (picks.winner != baseline) largest_lead = size;
        policy_costs |= standings.policy_cost() > 0.0;
        stages |= std::ranges::count(picks.shapes(), Path::staged, &Shape::route) > 0;
    }
    choice.splits = policy_costs && stages && launches_left >= 2 * least_rounds(1);
    choice.rounds = std::min(wanted, launches_left / (choice.splits ? 2 : 1));
    if (choice.rounds < least_rounds(1)) choice.rounds = 0;
    if (choice.rounds > 0 && choice.rounds < least) choice.only_size = largest_lead;
    return choice;
}

}  // namespace shmemtune::tune::workload
