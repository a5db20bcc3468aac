#include "experiment/tune/testbed.h"

#include <climits>
#include <cmath>

#include "experiment/tune/commands.h"
#include "stats/quantile.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/supervisor.h"

namespace shmemtune::tune {
namespace {

constexpr std::chrono::minutes limit_of_first_launch(30);
constexpr auto budget_fact = "the most launches";
constexpr double hang_ratio = 4;
constexpr double least_hang_margin_seconds = 10;
/// A forecast of the time may be wrong by this much.
constexpr double share_of_time_to_plan = 0.95;

std::string why_out_fact(std::size_t entrant) {
    return formatted("why {} is out", entrant_name(entrant));
}

std::string start_fact(int launch) {
    return formatted("start of launch {}", launch);
}

}  // namespace

Testbed::Testbed(const ProgramRequest& asked, Ledger& store, ProgressReport progress)
    : request(asked),
      ledger(store),
      progress_(std::move(progress)),
      most_launches_(planner_.launches_of(request.budget)) {
    ledger.decide_numbers(budget_fact, {static_cast<double>(most_launches_)});
    for (const double stored : ledger.numbers(budget_fact, 1))
        most_launches_ = static_cast<int>(ledger.index_below(stored, INT_MAX));
    history.entrants.push_back({request.space().baseline()});
    entered_[request.space().baseline()] = RunHistory::baseline;
}

void Testbed::recall_entrants() {
    const auto& factors = request.space().factors;
    while (ledger.decided(entrant_name(history.entrants.size()))) {
        const auto levels = ledger.numbers(entrant_name(history.entrants.size()), factors.size());
        Candidate candidate;
        for (std::size_t i = 0; i < factors.size(); ++i)
            candidate.push_back(ledger.index_below(levels[i], factors[i].levels.size()));
        entered_[candidate] = history.entrants.size();
        history.entrants.push_back({candidate});
    }
    for (std::size_t entrant = 0; entrant < history.entrants.size(); ++entrant) {
        const auto text = ledger.decided(why_out_fact(entrant));
        if (!text) continue;
        const auto lines = split(*text, '\n');
        const auto cause = parse_name<LossCause>(lines.front());
        if (!cause || lines.size() < 3) ledger.refuse_damage();
        history.entrants[entrant].out = {*cause, std::string(lines[2]),
                                         formatted("{}/{}", ledger.journal().folder(), lines[1])};
    }
}

void Testbed::recall() {
    while (ledger.decided(start_fact(history.begun + 1))) ++history.begun;
    recall_entrants();
    for (std::size_t i = 0, count = ledger.journal().launches().size(); i < count; ++i) {
        const JournalLaunch stored = ledger.journal().launches()[i];
        if (stored.purpose.ends_with(" check")) continue;
        const auto last_number = [](std::string_view text) {
            return parse_count(split(text, ' ').back()).value_or(0);
        };
        const std::size_t entrant =
            ledger.index_below(last_number(stored.arm), history.entrants.size());
        if (stored.purpose == VariantBuilds::purpose) {
            builds.recall(entrant);
        } else if (const auto stage = parse_name<RunStage>(first_word(stored.purpose))) {
            take(entrant, *stage, last_number(stored.purpose));
        } else {
            ledger.refuse_damage();
        }
    }
    recalled_ = history.attempts.size();
}

std::optional<std::size_t> Testbed::find(const Candidate& candidate) const {
    const auto found = entered_.find(candidate);
    return found == entered_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t Testbed::enter(const Candidate& candidate) {
    if (const auto known = find(candidate)) return *known;
    const std::size_t entrant = history.entrants.size();
    ledger.decide_numbers(entrant_name(entrant), {candidate.begin(), candidate.end()});
    history.entrants.push_back({candidate});
    return entered_[candidate] = entrant;
}

bool Testbed::launch(std::size_t entrant, RunStage stage, int round) {
    if (!build_and_launch(entrant, stage, round)) return false;
    // The confirmation has no launch to spare, and would show an outage itself.
    if (outages_.suspects_machine() && (round > 0 || entrant == RunHistory::baseline ||
                                        repeats_left() != 2 * fewest_confirming_pairs))
        outages_.rule_out(
            [&] { return build_and_launch(RunHistory::baseline, RunStage::control, 0); });
    return true;
}

bool Testbed::build_and_launch(std::size_t entrant, RunStage stage, int round) {
    if (!ledger.is_live()) throw RunBroken("the run is unfinished");
    if (repeats_left() == 0) return false;
    if (builds.is_needed(entrant)) {
        announce("building");
        if (!builds.build(entrant) || ledger.seconds_left() == 0) return false;
    }
    announce(name_of(stage));
    if (InterruptCatcher().caught()) throw RunBroken("interrupted");
    // Before it starts, since a kill leaves no other record of it.
    history.begun = history.launches() + 1;
    ledger.decide(start_fact(history.begun), "");
    take(entrant, stage, round);
    return true;
}

void Testbed::take(std::size_t entrant, RunStage stage, int round) {
    const Arm arm = (stage == RunStage::proof ? proving_arm : launch_arm)(
        request, history.entrants[entrant].candidate, entrant_name(entrant));
    const PairedSettings terms{.limit = launch_limit(entrant)};
    Attempt attempt{{.arm = entrant, .round = round}, stage};
    const std::string purpose =
        round > 0 ? formatted("{} {}", name_of(stage), round) : std::string(name_of(stage));
    const double before = ledger.command_seconds();
    const CheckedOutput checked = run_and_check(ledger, arm, purpose, terms);
    attempt.seconds = ledger.command_seconds() - before;
    attempt.output = checked.output;
    attempt.log = checked.log;
    const auto failure = ledger.was_stopped() ? std::nullopt : judge(checked, attempt);
    record(std::move(attempt), failure);
}

std::optional<Elimination> Testbed::judge(const CheckedOutput& checked, Attempt& attempt) {
    if (!checked.failure.empty()) {
        const LossCause cause = checked.output.timed_out           ? LossCause::hang
                                : checked.output.failure().empty() ? LossCause::check
                                                                   : LossCause::crash;
        return Elimination{cause, checked.failure, checked.log};
    }
    if (auto fallback = routes.judge(history.entrants[attempt.arm].candidate, attempt))
        return fallback;
    if (attempt.stage == RunStage::proof) return std::nullopt;
    std::string problem = reader.read(checked.output, attempt);
    if (problem.empty()) problem = lost_matches(attempt);
    if (!problem.empty()) return Elimination{LossCause::no_metric, problem, checked.log};
    attempt.log_cost = std::log(request.paired.metric.speedup(*attempt.value, 1));
    return std::nullopt;
}

// A lost rank would look like a gain. In rounds, `missing_matches` has more launches to go by.
std::string Testbed::lost_matches(const Attempt& attempt) const {
    if (attempt.arm == RunHistory::baseline || attempt.round > 0) return "";
    std::vector<std::size_t> counts;
    for (const std::size_t index : history.entrants[RunHistory::baseline].attempts) {
        if (history.attempts[index].value) counts.push_back(history.attempts[index].matches[0]);
    }
    if (counts.size() < 2 || std::ranges::min(counts) < std::ranges::max(counts) ||
        attempt.matches[0] >= counts[0])
        return "";
    return formatted("printed {} of the baseline's {} matches of --metric", attempt.matches[0],
                     counts[0]);
}

void Testbed::record(Attempt attempt, const std::optional<Elimination>& failure) {
    Entrant& entrant = history.entrants[attempt.arm];
    if (failure) {
        attempt.value.reset();
        attempt.failure = failure->detail;
    }
    if (attempt.round == 0) std::string().swap(attempt.output.text);
    entrant.attempts.push_back(history.attempts.size());
    history.attempts.push_back(std::move(attempt));
    outages_.note(failure, request.paired.most_failures);
}

void Testbed::eliminate(std::size_t entrant, const Elimination& why) {
    if (history.entrants[entrant].out) return;
    history.entrants[entrant].out = why;
    ledger.decide(why_out_fact(entrant),
                  formatted("{}\n{}\n{}", name_of(why.cause), base_name(why.log), why.detail));
}

std::optional<Elimination> Testbed::why_out(const Candidate& candidate) const {
    if (const auto entrant = find(candidate); entrant && history.entrants[*entrant].out)
        return history.entrants[*entrant].out;
    if (auto failure = builds.failure_of(candidate)) return failure;
    return routes.why_out(candidate);
}

bool Testbed::is_out(std::size_t entrant) const {
    return why_out(history.entrants[entrant].candidate).has_value();
}

bool Testbed::is_baseline_from_before_break() const {
    const std::vector<std::size_t>& attempts = history.entrants[RunHistory::baseline].attempts;
    return !attempts.empty() && attempts.back() < recalled_;
}

std::chrono::seconds Testbed::launch_limit(std::size_t entrant) const {
    std::optional<double> longest;
    for (const std::size_t known : {RunHistory::baseline, entrant}) {
        for (const std::size_t index : history.entrants[known].attempts) {
            const Attempt& attempt = history.attempts[index];
            if (attempt.value) longest = std::max(longest.value_or(0), attempt.seconds);
        }
    }
    if (!longest) return request.has_timeout ? request.paired.limit : limit_of_first_launch;
    const double usual =
        request.has_timeout ? static_cast<double>(request.paired.limit.count())
                            : std::max(hang_ratio * *longest, *longest + least_hang_margin_seconds);
    // The time would not hold the pairs of a candidate that takes longer.
    const double affordable =
        std::max(ledger.seconds_left() / (fewest_confirming_pairs + 2), 2 * *longest + 1);
    return std::chrono::seconds(std::lround(std::min(usual, affordable)));
}

StagePlanner::Pace Testbed::pace() const {
    if (history.attempts.empty()) return {};
    double of_all = 0;
    double of_baseline = 0;
    std::vector<double> of_timed{0};
    for (const Attempt& attempt : history.attempts) {
        of_all += attempt.seconds / static_cast<double>(history.attempts.size());
        if (attempt.value) of_timed.push_back(attempt.seconds);
        if (attempt.value && attempt.arm == RunHistory::baseline) of_baseline = attempt.seconds;
    }
    const double build =
        request.built_factors.empty() ? 0 : history.build_seconds / std::max(1, history.builds);
    const double share_built = std::min(1.0, (history.builds + 1.0) / history.launches());
    // In pairs of random order, three launches in four follow one of the other side.
    const double rebuild = builds.overwrite_each_other() ? 0.75 * build : 0;
    return {of_all + share_built * build + ledger.overhead(),
            std::max(of_baseline, median_value(of_timed)) + rebuild + ledger.overhead()};
}

StagePlan Testbed::plan() const {
    if (!request.budget.seconds || history.attempts.empty()) return planner_.plan(most_launches_);
    return planner_.plan(planner_.affordable(
        history.launches(), most_launches_, share_of_time_to_plan * ledger.seconds_left(), pace()));
}

int Testbed::repeats_left() const {
    const int left = std::max(0, most_launches_ - history.launches());
    if (!request.budget.seconds) return left;
    return static_cast<int>(
        std::min<double>(left, ledger.seconds_left() / std::max(pace().repeat, 1e-6)));
}

void Testbed::announce(std::string_view doing) const {
    if (!progress_) return;
    std::string text = formatted("launch {}", history.launches() + 1);
    if (!request.budget.seconds || !history.attempts.empty()) {
        text += formatted(" of {}{}", request.budget.seconds ? "about " : "at most ",
                          std::max(plan().total(), history.launches() + 1));
    }
    const std::vector<double> of_baseline = history.log_costs(RunHistory::baseline);
    std::optional<double> best;
    for (std::size_t entrant = 1; entrant < history.entrants.size(); ++entrant) {
        const std::vector<double> costs = history.log_costs(entrant);
        if (costs.empty() || history.entrants[entrant].out) continue;
        best = std::min(best.value_or(INFINITY), median_value(costs));
    }
    if (best && !of_baseline.empty()) {
        text += formatted(" (best so far {:.2f}x, unconfirmed)",
                          std::exp(median_value(of_baseline) - *best));
    }
    progress_(formatted("{}: {}", text, doing));
}

}  // namespace shmemtune::tune
