#include "experiment/search/failure_rules.h"

#include <bitset>
#include <cmath>
#include <map>
#include <span>

namespace shmemtune::tune {
namespace {

using Range = FailureRules::Range;
using Rule = FailureRules::Rule;

// Only the latest candidates and failures count, which bounds the time.
constexpr std::size_t most_remembered = 512;
constexpr std::size_t most_explained = 32;
using Members = std::bitset<most_remembered>;

// Prior odds against a failure that no rule explains, shared among the rules of a kind.
constexpr double odds_of_one_factor = 10;
constexpr double odds_of_two_factors = 3;
constexpr double odds_for_each_further_failure = 5;
constexpr double least_chance = 0.003;

std::vector<Range> ranges_around(const Places& places, const Place& place) {
    std::vector<Range> ranges;
    for (std::size_t factor = 0; factor < places.factors(); ++factor) {
        const int at = place[factor];
        if (at > ordered_span) {
            ranges.push_back({factor, at, at});
            continue;
        }
        if (at > 0) ranges.push_back({factor, at, ordered_span});
        if (at < ordered_span) ranges.push_back({factor, 0, at});
    }
    return ranges;
}

/// Too much of something fails more often than too little.
double plausibility(const Range& range) {
    return range.high < ordered_span ? 0.3 : 1;
}

class Evidence {
public:
    explicit Evidence(std::span<const Tally> tallies) : tallies_(tallies) {
        for (std::size_t i = 0; i < tallies.size(); ++i) ran_[i] = !tallies[i].log_costs.empty();
    }

    /// The chance that each rule is the cause of the failure which these ranges surround.
    std::vector<std::pair<Rule, double>> explain(const std::vector<Range>& ranges) {
        std::vector<const Members*> members;
        members.reserve(ranges.size());
        for (const Range& range : ranges) members.push_back(&members_of(range));
        const auto count = static_cast<double>(ranges.size());
        std::vector<std::pair<Rule, double>> rules;
        double total = 1;
        for (std::size_t i = 0; i < ranges.size(); ++i) {
            for (std::size_t j = 0; j <= i; ++j) {
                if (j < i && ranges[j].factor == ranges[i].factor) continue;
                const Members inside = *members[i] & *members[j];
                if ((inside & ran_).any()) continue;
                const double prior =
                    i == j ? odds_of_one_factor / count : odds_of_two_factors * 2 / (count * count);
                const double others = std::min(static_cast<double>(inside.count()) - 1, 20.0);
                rules.emplace_back(Rule{ranges[j], ranges[i]},
                                   prior * plausibility(ranges[i]) *
                                       (i == j ? 1 : plausibility(ranges[j])) *
                                       std::pow(odds_for_each_further_failure, others));
                total += rules.back().second;
            }
        }
        for (auto& [rule, odds] : rules) odds /= total;
        return rules;
    }

private:
    const Members& members_of(const Range& range) {
        const auto [entry, is_new] = members_.try_emplace(range);
        for (std::size_t i = 0; is_new && i < tallies_.size(); ++i)
            entry->second[i] = range.holds(tallies_[i].place);
        return entry->second;
    }

    std::span<const Tally> tallies_;
    Members ran_;
    std::map<Range, Members> members_;
};

}  // namespace

FailureRules::FailureRules(const Places& places, const std::vector<Tally>& tallies) {
    const auto latest = std::span(tallies).last(std::min(tallies.size(), most_remembered));
    Evidence evidence(latest);
    for (auto tally = latest.rbegin(); tally != latest.rend(); ++tally) {
        if (!tally->log_costs.empty() || causes_.size() == most_explained) continue;
        causes_.push_back(evidence.explain(ranges_around(places, tally->place)));
        std::erase_if(causes_.back(),
                      [](const auto& cause) { return cause.second < least_chance; });
    }
}

double FailureRules::chance_to_run(const Place& place) const {
    double chance = 1;
    for (const auto& causes : causes_) {
        double shared = 0;
        for (const auto& [rule, chance_of_rule] : causes) {
            if (rule[0].holds(place) && rule[1].holds(place)) shared += chance_of_rule;
        }
        chance *= 1 - shared;
    }
    return chance;
}

}  // namespace shmemtune::tune
