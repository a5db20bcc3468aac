#include "experiment/tune/routes.h"

#include <sstream>

#include "evidence/log/log_reader.h"
#include "model/startup_log.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::tune {
namespace {

/// One candidate that fell back may owe that to another of its settings.
constexpr int fallbacks_that_bar_a_route = 2;

bool shows_shared_gpu(const Attempt& attempt) {
    if (!contains(attempt.output.text, "GPU")) return false;
    std::istringstream text(attempt.output.text);
    const StartupLog log = read_startup_log(text, attempt.log);
    return log.shares_gpu.is(true) || log.limited_mpg.is(true);
}

}  // namespace

Routes::Routes(const PlannedSpace& planned) : planned_(planned), shares_gpu_(planned.shares_gpu) {
    const SearchSpace& space = planned.space;
    for (std::size_t i = 0; i < space.factors.size(); ++i) {
        if (space.factors[i].is_parameter) continue;
        for (std::size_t level = 1; level < space.factors[i].levels.size(); ++level) {
            if (needs_proof(planned, space.with(space.baseline(), i, level)))
                launches_for_proof_ = 1;
        }
    }
}

std::optional<Elimination> Routes::judge(const Candidate& candidate, const Attempt& attempt) {
    const bool is_proof = attempt.stage == RunStage::proof;
    if (is_proof || attempt.stage == RunStage::baseline)
        shares_gpu_ = shares_gpu_ || shows_shared_gpu(attempt);
    RouteCheck seen = check_route(planned_, candidate, attempt.output.text, attempt.log);
    const bool is_baseline = attempt.arm == RunHistory::baseline;
    if (is_baseline && seen.route == RouteTaken::fell_back) of_baseline_ = seen;
    const bool fell_back = !is_baseline && falls_short(seen, of_baseline_);
    const bool is_telling = is_proof || seen.route != RouteTaken::not_shown;
    if (!fell_back && seen.route == RouteTaken::fell_back) seen.route = RouteTaken::not_shown;
    if (is_telling) by_candidate_.emplace(candidate, seen);
    if (needs_proof(planned_, candidate) && (is_proof || seen.route == RouteTaken::as_intended)) {
        const std::string kind = proof_key(planned_, candidate);
        if (!fell_back || ++fallbacks_[kind] >= fallbacks_that_bar_a_route)
            by_kind_.emplace(kind, seen);
    }
    if (!fell_back) return std::nullopt;
    return Elimination{LossCause::fallback, formatted("fell back: {}", seen.why), attempt.log};
}

std::optional<RouteCheck> Routes::of_its_kind(const Candidate& candidate) const {
    if (!needs_proof(planned_, candidate)) return RouteCheck{RouteTaken::as_intended};
    const auto found = by_kind_.find(proof_key(planned_, candidate));
    return found == by_kind_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<RouteCheck> Routes::of_itself(const Candidate& candidate) const {
    const auto found = by_candidate_.find(candidate);
    return found == by_candidate_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Elimination> Routes::why_out(const Candidate& candidate) const {
    const auto route = by_kind_.empty() ? std::nullopt : of_its_kind(candidate);
    if (!route || route->route != RouteTaken::fell_back) return std::nullopt;
    return Elimination{LossCause::fallback,
                       formatted("asks for a route on which two others fell back: {}", route->why),
                       route->evidence.empty() ? "" : route->evidence.front()->file};
}

}  // namespace shmemtune::tune
