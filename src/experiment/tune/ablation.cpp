#include <cmath>

#include "experiment/tune/guards.h"
#include "experiment/tune/stages.h"
#include "stats/quantile.h"

namespace shmemtune::tune {
namespace {

constexpr int most_launches_of_trial = 3;

/// Takes changes back, first all that the model believes idle and then one at a time. Each trial
/// starts from what is left, so of two changes that stand in for each other, one stays.
class Ablation {
public:
    Ablation(Testbed& testbed, Guide& guide, std::size_t leader)
        : testbed_(testbed),
          guide_(guide),
          space_(testbed.request.space()),
          equals_{leader},
          threshold_(std::log1p(testbed.request.paired.threshold)),
          gain_(guide.believed_gain(space_.baseline(), kept())),
          // What is dropped must not take a small gain under the threshold.
          tolerance_(std::clamp((gain_ - threshold_) / 2, threshold_ / 10, threshold_ / 2)) {}

    std::size_t run() && {
        std::vector<std::size_t> changes = by_believed_worth();
        drop_together(believed_idle(changes));
        changes = by_believed_worth();
        for (std::size_t i = 0; i < changes.size(); ++i) {
            if (kept()[changes[i]] != 0) try_without({changes[i]}, changes.size() - i);
        }
        return equals_.back();
    }

private:
    [[nodiscard]] Candidate kept() const {
        return testbed_.history.entrants[equals_.back()].candidate;
    }

    [[nodiscard]] Candidate without(std::span<const std::size_t> changes) const {
        Candidate candidate = kept();
        for (const std::size_t factor : changes) candidate[factor] = 0;
        return space_.settled(std::move(candidate));
    }

    std::vector<std::size_t> by_believed_worth() {
        std::map<std::size_t, double> worth;
        std::vector<std::size_t> changes = changed_factors(kept());
        for (const std::size_t factor : changes)
            worth[factor] = guide_.believed_gain(space_.with(kept(), factor, 0), kept());
        std::ranges::stable_sort(changes, {}, [&](std::size_t factor) { return worth[factor]; });
        return changes;
    }

    /// A loss under this cannot be told from none.
    double least_visible_loss() {
        const double noise = guide_.noise();
        const double hidden = std::max(0.6 * noise, std::min(2 * noise, threshold_));
        return std::max(tolerance_, std::min(hidden, gain_ / 3));
    }

    std::vector<std::size_t> believed_idle(const std::vector<std::size_t>& changes) {
        std::vector<std::size_t> idle;
        for (const std::size_t factor : changes) {
            idle.push_back(factor);
            const Candidate trial = without(idle);
            if (!can_try(trial) || guide_.believed_gain(trial, kept()) > least_visible_loss())
                idle.pop_back();
        }
        return idle;
    }

    void drop_together(std::vector<std::size_t> changes) {
        for (; changes.size() > 1; changes.resize(changes.size() / 2)) {
            if (try_without(changes, changed_factors(kept()).size() - changes.size() + 1)) return;
        }
    }

    [[nodiscard]] bool can_try(const Candidate& trial) const {
        return trial != space_.baseline() && space_.allows(trial) && !testbed_.why_out(trial) &&
               !testbed_.is_out(equals_.back());
    }

    /// Those of the search would flatter the leader, which was picked for them.
    [[nodiscard]] std::vector<double> fresh_costs(std::span<const std::size_t> entrants) const {
        std::vector<double> costs;
        for (const std::size_t entrant : entrants) {
            for (const double cost : testbed_.history.log_costs(entrant, RunStage::ablation))
                costs.push_back(cost);
        }
        return costs;
    }

    bool try_without(const std::vector<std::size_t>& changes, std::size_t trials_left) {
        const Candidate trial = without(changes);
        const int needed = fresh_costs(equals_).empty() ? 2 : 1;
        if (!can_try(trial) || (spare_launches(testbed_) < needed && !testbed_.find(trial)))
            return false;
        const std::size_t entrant = testbed_.enter(trial);
        const int share = (spare_launches(testbed_) - 1) / static_cast<int>(trials_left);
        if (!is_as_fast(entrant, std::clamp(share, 1, most_launches_of_trial))) return false;
        // A change that gains nothing may be what keeps a guard.
        screen_guards(testbed_, entrant, RunStage::ablation, spare_launches(testbed_));
        if (testbed_.is_out(entrant) ||
            (guard_breach(testbed_, entrant) && !guard_breach(testbed_, equals_.back())))
            return false;
        equals_.push_back(entrant);
        return true;
    }

    bool is_as_fast(std::size_t entrant, std::size_t most_launches) {
        const Candidate trial = testbed_.history.entrants[entrant].candidate;
        const bool is_believed_needed = guide_.believed_gain(trial, kept()) > tolerance_;
        while (can_try(trial)) {
            const std::vector<double> own = fresh_costs({&entrant, 1});
            const std::vector<double> others = fresh_costs(equals_);
            if (!own.empty() && !others.empty()) {
                const double loss = median_value(own) - median_value(others);
                const double error = error_of_difference(guide_.noise(), own.size(), others.size());
                if (loss <= tolerance_ && loss + 2 * error <= threshold_) return true;
                if (loss - 2.5 * error > tolerance_ && (is_believed_needed || own.size() > 1))
                    return false;
            }
            const bool is_its_turn = own.size() < others.size();
            if (std::min(own.size(), others.size()) >= most_launches ||
                spare_launches(testbed_) <= 0 ||
                !testbed_.launch(is_its_turn ? entrant : equals_.back(), RunStage::ablation))
                return can_try(trial) && seems_as_fast(entrant);
        }
        return false;
    }

    /// Where the launches alone do not settle it, the model, which has seen all others, has a say.
    bool seems_as_fast(std::size_t entrant) {
        const RunHistory& history = testbed_.history;
        std::vector<double> own = fresh_costs({&entrant, 1});
        std::vector<double> others = fresh_costs(equals_);
        if (own.empty() || others.empty()) {
            own = history.log_costs(entrant);
            others = history.log_costs(equals_.back());
        }
        if (own.empty() || others.empty()) return false;
        const double seen = median_value(own) - median_value(others);
        const double believed = guide_.believed_gain(history.entrants[entrant].candidate, kept());
        // The model counts for as much as four launches of each side.
        const double weight = std::pow(error_of_difference(1, own.size(), others.size()), -2);
        return (weight * seen + 2 * believed) / (weight + 2) <= least_visible_loss() &&
               seen <=
                   tolerance_ + 2 * error_of_difference(guide_.noise(), own.size(), others.size());
    }

    Testbed& testbed_;
    Guide& guide_;
    const SearchSpace& space_;
    std::vector<std::size_t> equals_;  ///< The leader, then each entrant that was as fast.
    double threshold_;
    double gain_;
    double tolerance_;
};

}  // namespace

std::size_t without_idle_changes(Testbed& testbed, Guide& guide, std::size_t entrant) {
    return Ablation(testbed, guide, entrant).run();
}

}  // namespace shmemtune::tune
