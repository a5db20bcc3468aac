#include <cmath>

#include "experiment/tune/rounds.h"
#include "experiment/tune/stages.h"
#include "stats/quantile.h"

namespace shmemtune::tune {
namespace {

constexpr auto no_worth_rounds = "no rounds of worth";

class Worths {
public:
    Worths(Testbed& testbed, const Finale& finale)
        : testbed_(testbed),
          finale_(finale),
          winner_(testbed.history.entrants[*finale.winner].candidate),
          changes_(changed_factors(winner_)) {}

    std::vector<ChangeWorth> measure() && {
        Ledger& ledger = testbed_.ledger;
        if (!ledger.decided(worth_rounds_fact) && !ledger.decided(no_worth_rounds) &&
            ledger.is_live())
            plan_rounds();
        if ((terms_ = RoundTerms::stored(testbed_, worth_rounds_fact))) play();
        std::vector<ChangeWorth> worths;
        for (std::size_t i = 0; i < changes_.size(); ++i) worths.push_back(worth_of(i));
        std::ranges::stable_sort(worths, std::greater(), [](const ChangeWorth& worth) {
            return worth.speedup ? worth.speedup->estimate : worth.guess.value_or(0);
        });
        return worths;
    }

private:
    [[nodiscard]] Candidate without(std::size_t factor) const {
        return testbed_.request.space().with(winner_, factor, 0);
    }

    /// In rounds where the launches so far are too few for the noise, and else in none.
    void plan_rounds() {
        const double noise = testbed_.history.noise().deviation;
        std::vector<Candidate> doubted;
        bool is_noisy = false;
        for (std::size_t i = 0; i < changes_.size(); ++i) {
            const ChangeWorth worth = worth_of(i);
            if (worth.basis == WorthBasis::confirmation || worth.basis == WorthBasis::needed)
                continue;
            const double size = std::log(worth.speedup ? worth.speedup->estimate : *worth.guess);
            const bool is_vague = noise / std::sqrt(std::max<double>(1, worth.samples)) > size / 8;
            is_noisy |= is_vague;
            if (is_vague || worth.basis != WorthBasis::launches)
                doubted.push_back(without(changes_[i]));
        }
        const int arms = static_cast<int>(doubted.size()) + 1;
        const int rounds =
            std::min(is_noisy ? fewest_confirming_pairs : 1, testbed_.repeats_left() / arms);
        if (doubted.empty() || rounds == 0) return testbed_.ledger.decide(no_worth_rounds, "");
        RoundTerms terms{
            {*finale_.winner}, testbed_.history.attempts.size(), rounds * arms, rounds};
        for (const Candidate& candidate : doubted)
            terms.entrants.push_back(testbed_.enter(candidate));
        terms.store(testbed_.ledger, worth_rounds_fact);
    }

    void play() {
        std::vector<Contrast> contrasts;
        for (std::size_t arm = 1; arm < terms_->entrants.size(); ++arm)
            contrasts.push_back({arm, 0});
        rounds_ = play_rounds(testbed_, RunStage::worth, worth_rounds_fact, contrasts,
                              [](const PairedResult& /*so_far*/) { return false; });
    }

    [[nodiscard]] const PairedVerdict* pairs_against(std::size_t entrant) const {
        for (const ContrastResult& seen : rounds_.contrasts) {
            if (terms_->entrants[seen.contrast.baseline] == entrant && seen.judged.speedup)
                return &seen.judged;
        }
        return nullptr;
    }

    /// Of about 95%, from the noise that the whole run shows. A median is less sure than a mean.
    [[nodiscard]] Speedup with_interval(double estimate, std::size_t launches,
                                        std::size_t other_launches) const {
        const double reach = std::exp(2.4 * error_of_difference(testbed_.history.noise().deviation,
                                                                launches, other_launches));
        return {estimate, estimate / reach, estimate * reach};
    }

    [[nodiscard]] ChangeWorth worth_of(std::size_t change) const {
        const RunHistory& history = testbed_.history;
        const Candidate rest = without(changes_[change]);
        ChangeWorth worth{changes_[change]};
        for (const std::size_t other : changes_) {
            if (other != worth.factor && rest[other] == 0) worth.dependents.push_back(other);
        }
        const auto by = [&](WorthBasis basis, const Speedup& speedup, std::size_t samples) {
            return ChangeWorth{worth.factor, basis, speedup, samples, "", worth.dependents};
        };
        const auto entrant = testbed_.find(rest);
        if (entrant == RunHistory::baseline) {
            const PairedVerdict& judged = finale_.pairs->contrasts.front().judged;
            return by(WorthBasis::confirmation, *judged.speedup, judged.pairs);
        }
        if (const auto out = testbed_.why_out(rest);
            out || !testbed_.request.space().allows(rest)) {
            worth.basis = WorthBasis::needed;
            worth.detail = out ? out->detail : "is not allowed";
            return worth;
        }
        if (const PairedVerdict* judged = entrant ? pairs_against(*entrant) : nullptr) {
            const Speedup& seen = *judged->speedup;
            return by(WorthBasis::pairs,
                      seen.low ? seen : with_interval(seen.estimate, judged->pairs, judged->pairs),
                      judged->pairs);
        }
        if (const auto costs = entrant ? history.log_costs(*entrant) : std::vector<double>();
            !costs.empty()) {
            const std::vector<double> own = history.log_costs(*finale_.winner);
            const double gain = median_value(costs) - median_value(own);
            return by(WorthBasis::launches, with_interval(std::exp(gain), costs.size(), own.size()),
                      costs.size());
        }
        worth.guess = std::exp(finale_.believed_worths[change]);
        return worth;
    }

    Testbed& testbed_;
    const Finale& finale_;
    Candidate winner_;
    std::vector<std::size_t> changes_;
    std::optional<RoundTerms> terms_;
    PairedResult rounds_;
};

}  // namespace

std::vector<ChangeWorth> measure_worths(Testbed& testbed, const Finale& finale) {
    return Worths(testbed, finale).measure();
}

}  // namespace shmemtune::tune
