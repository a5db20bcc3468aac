#include "experiment/tune/rounds.h"

#include "support/format.h"

namespace shmemtune::tune {
namespace {

/// An arm's command is the index of its entrant.
class RoundRunner : public ArmRunner {
public:
    RoundRunner(Testbed& testbed, RunStage stage, std::size_t first_attempt)
        : testbed_(testbed), stage_(stage), first_attempt_(first_attempt) {}

    ArmOutput run(const Arm& arm, const std::string& purpose,
                  std::chrono::seconds /*limit*/) override {
        const std::size_t entrant = *parse_count(arm.command);
        const int round = *parse_count(words(purpose).back());
        if (find(entrant, round) == nullptr && !has_failed && !is_short &&
            !testbed_.is_out(entrant))
            is_short = !testbed_.launch(entrant, stage_, round) && !testbed_.is_out(entrant);
        const Attempt* attempt = find(entrant, round);
        ArmOutput output = attempt == nullptr ? ArmOutput() : attempt->output;
        if (attempt != nullptr && attempt->value) return output;
        output.status = 1;
        has_failed |= stage_ == RunStage::confirmation && entrant != RunHistory::baseline &&
                      testbed_.is_out(entrant);
        return output;
    }

    [[nodiscard]] bool is_recorded_after(int round) const {
        return std::ranges::any_of(attempts(), [&](const Attempt& attempt) {
            return attempt.stage == stage_ && !attempt.is_excused && attempt.round > round;
        });
    }

    bool has_failed = false;  ///< The winner, so the rest of its round is not launched.
    bool is_short = false;    ///< Of budget, so nothing more is launched.

private:
    [[nodiscard]] std::span<const Attempt> attempts() const {
        return std::span(testbed_.history.attempts).subspan(first_attempt_);
    }

    [[nodiscard]] const Attempt* find(std::size_t entrant, int round) const {
        for (const Attempt& attempt : attempts()) {
            if (attempt.stage == stage_ && !attempt.is_excused && attempt.arm == entrant &&
                attempt.round == round)
                return &attempt;
        }
        return nullptr;
    }

    Testbed& testbed_;
    RunStage stage_;
    std::size_t first_attempt_;
};

}  // namespace

void RoundTerms::store(Ledger& ledger, const std::string& name) const {
    std::vector<double> numbers{static_cast<double>(first_attempt), static_cast<double>(launches),
                                static_cast<double>(fixed_pairs)};
    numbers.insert(numbers.end(), entrants.begin(), entrants.end());
    ledger.decide_numbers(name, numbers);
}

std::optional<RoundTerms> RoundTerms::stored(const Testbed& testbed, const std::string& name) {
    const Ledger& ledger = testbed.ledger;
    const std::vector<double> numbers = ledger.numbers(name, 5);
    if (numbers.empty()) return std::nullopt;
    constexpr std::size_t most_launches = 100'000;
    RoundTerms terms{{},
                     ledger.index_below(numbers[0], testbed.history.attempts.size() + 1),
                     static_cast<int>(ledger.index_below(numbers[1], most_launches)),
                     static_cast<int>(ledger.index_below(numbers[2], most_launches))};
    for (const double entrant : std::span(numbers).subspan(3))
        terms.entrants.push_back(ledger.index_below(entrant, testbed.history.entrants.size()));
    return terms;
}

PairedResult play_rounds(Testbed& testbed, RunStage stage, const std::string& name,
                         const std::vector<Contrast>& contrasts, const RoundWatcher& is_over) {
    const RoundTerms terms = *RoundTerms::stored(testbed, name);
    const std::string last_round_fact = formatted("last round of {}", name);
    std::vector<Arm> arms;
    for (const std::size_t entrant : terms.entrants)
        arms.push_back({entrant_name(entrant), std::to_string(entrant)});
    PairedSettings settings = testbed.request.paired;
    settings.check.reset();  // The testbed runs it.
    settings.warm_ups = 0;
    settings.budget = terms.launches;
    if (terms.fixed_pairs > 0) settings.pairs = terms.fixed_pairs;
    if (stage == RunStage::worth) settings.most_failures = 1;
    RoundRunner runner(testbed, stage, terms.first_attempt);
    const std::vector<double> last_round = testbed.ledger.numbers(last_round_fact, 1);
    runner.is_short = !last_round.empty();
    const auto watch = [&](const PairedResult& so_far) {
        if (so_far.launches.empty()) return false;
        const int round = so_far.launches.back().round;
        const bool is_recorded = runner.is_recorded_after(round);
        runner.is_short |=
            testbed.ledger.is_live() && !is_recorded && testbed.repeats_left() < std::ssize(arms);
        // A spent budget is a planned end, and so has a verdict.
        if (last_round.empty() ? runner.is_short : round >= last_round[0]) {
            testbed.ledger.decide_numbers(last_round_fact, {static_cast<double>(round)});
            settings.budget = so_far.launches.size();
        }
        return runner.has_failed || is_over(so_far) ||
               (!is_recorded && testbed.is_out(RunHistory::baseline));
    };
    return run_paired(runner, arms, contrasts, settings, watch);
}

}  // namespace shmemtune::tune
