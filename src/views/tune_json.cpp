#include "advice/space/exports.h"
#include "experiment/tune/commands.h"
#include "views/paired_json.h"
#include "views/tune_space_view.h"
#include "views/tune_view.h"

namespace shmemtune::tune {
namespace {

Json worths_json(const Tuning& tuning) {
    const std::vector<Factor>& factors = tuning.request.space().factors;
    Json worths = Json::array();
    for (const ChangeWorth& worth : tuning.worths) {
        const Factor& factor = factors[worth.factor];
        Json dependents = Json::array();
        for (const std::size_t other : worth.dependents) dependents.push_back(factors[other].name);
        worths.push_back({{"name", factor.name},
                          {"from", factor.levels.front().label},
                          {"to", factor.levels[tuning.best()[worth.factor]].label},
                          {"worth", verdict_json({.speedup = worth.speedup})["speedup"]},
                          {"guess", json_of(worth.guess)},
                          {"basis", name_of(worth.basis)},
                          {"samples", worth.samples},
                          {"detail", text_or_null(worth.detail)},
                          {"includes", dependents}});
    }
    return worths;
}

Json dropped_json(const Tuning& tuning) {
    Json dropped = Json::array();
    if (!tuning.is_confirmed()) return dropped;
    for (const std::size_t factor : changed_factors(tuning.unpruned)) {
        if (tuning.best()[factor] == 0)
            dropped.push_back(tuning.request.space().factors[factor].name);
    }
    return dropped;
}

Json guard_verdicts_json(const Tuning& tuning) {
    Json guards = Json::array();
    if (!tuning.confirmation) return guards;
    for (const ContrastResult& seen : tuning.confirmation->contrasts) {
        if (!seen.contrast.figure) continue;
        guards.push_back({{"name", tuning.request.paired.figures[*seen.contrast.figure].name}});
        guards.back().update(verdict_json(seen.judged));
    }
    return guards;
}

void put_entrants(Json& json, const Tuning& tuning) {
    Json candidates = Json::array();
    Json failures = Json::array();
    for (std::size_t i = 0; i < tuning.history.entrants.size(); ++i) {
        const Entrant& entrant = tuning.history.entrants[i];
        candidates.push_back(values_json(tuning.request.space(), entrant.candidate));
        if (!entrant.out) continue;
        failures.push_back({{"candidate", i},
                            {"values", candidates.back()},
                            {"cause", name_of(entrant.out->cause)},
                            {"detail", entrant.out->detail},
                            {"log", text_or_null(entrant.out->log)}});
    }
    json["failures"] = std::move(failures);
    json["candidates"] = std::move(candidates);
}

Json attempts_json(const RunHistory& history) {
    Json attempts = Json::array();
    for (const Attempt& attempt : history.attempts) {
        attempts.push_back({{"stage", name_of(attempt.stage)},
                            {"candidate", attempt.arm},
                            {"value", json_of(attempt.value)},
                            {"guards", attempt.figures},
                            {"failure", text_or_null(attempt.failure)},
                            {"excused", attempt.is_excused},
                            {"seconds", attempt.seconds},
                            {"log", attempt.log}});
    }
    return attempts;
}

void put_winner(Json& json, const Tuning& tuning) {
    const ProgramRequest& request = tuning.request;
    const Exports changes = exports_of(request.planned, tuning.best());
    json["exports"] = json_of(changes.set);
    json["unset"] = changes.unset;
    json["command"] = tuning.command;
    json["build"] = text_or_null(build_arm(request, tuning.best(), "").command);
    json["files"] = Json::array();
    for (const WinnerFile& file : winner_files(tuning)) json["files"].push_back(file.path);
    json["changes"] = worths_json(tuning);
    json["dropped"] = dropped_json(tuning);
}

}  // namespace

Json values_json(const SearchSpace& space, const Candidate& candidate) {
    return json_of(values_of(space, candidate));
}

Json tuning_json(const Tuning& tuning) {
    const ProgramRequest& request = tuning.request;
    const RunHistory& history = tuning.history;
    const Json confirmation =
        tuning.confirmation ? verdict_json(tuning.confirmation->contrasts.front().judged) : Json();
    const RepeatNoise noise = history.noise();
    Json json = json_document("tune");
    json.update({{"outcome", name_of(tuning.outcome)},
                 {"answer", tuning.answer.message},
                 {"best", values_json(request.space(), tuning.best())},
                 {"confirmed", tuning.is_confirmed()},
                 {"speedup", tuning.is_confirmed() ? confirmation["speedup"] : Json()},
                 {"launches", history.launches()},
                 {"interrupted", history.interrupted()},
                 {"tried", history.tried(request.space())},
                 {"builds", history.builds},
                 {"seconds", tuning.seconds}});
    put_winner(json, tuning);
    json.update(
        {{"lead", tuning.lead
                      ? values_json(request.space(), history.entrants[*tuning.lead].candidate)
                      : Json()},
         {"confirmation", confirmation},
         {"guards", guard_verdicts_json(tuning)},
         {"noise", noise.is_known() ? Json(noise.deviation) : Json()},
         {"findings", json_of(tuning.findings)},
         {"budget",
          {{"launches", tuning.most_launches}, {"seconds", json_of(request.budget.seconds)}}},
         {"search_end", json_of(tuning.search_end)},
         {"metric", json_of(request.paired.metric.pattern())},
         {"unit", text_or_null(tuning.unit.sure_name())},
         {"maximize", request.paired.metric.maximize()},
         {"threshold", request.paired.threshold},
         {"seed", request.paired.seed},
         {"folder", tuning.folder},
         {"space", space_json(request.planned)}});
    put_entrants(json, tuning);
    json["history"] = attempts_json(history);
    return json;
}

}  // namespace shmemtune::tune
