#include "views/paired_json.h"

namespace shmemtune {

Json verdict_json(const PairedVerdict& judged) {
    Json speedup;
    if (judged.speedup) {
        speedup = {{"estimate", judged.speedup->estimate},
                   {"low", json_of(judged.speedup->low)},
                   {"high", json_of(judged.speedup->high)}};
    }
    return {{"verdict", name_of(judged.verdict)},
            {"speedup", speedup},
            {"pairs", judged.pairs},
            {"confidence", 1 - judged.level}};
}

Json paired_json(const PairedResult& result, const PairedSettings& settings) {
    Json contrasts = Json::array();
    for (const auto& [contrast, judged, cut_short] : result.contrasts) {
        contrasts.push_back({{"baseline", result.arms[contrast.baseline]},
                             {"candidate", result.arms[contrast.candidate]},
                             {"cut_short", cut_short.empty() ? Json() : Json(cut_short)}});
        contrasts.back().update(verdict_json(judged));
    }
    Json launches = Json::array();
    for (const ArmLaunch& launch : result.launches) {
        launches.push_back({{"arm", result.arms[launch.arm]},
                            {"round", launch.round},
                            {"value", json_of(launch.value)},
                            {"failure", launch.value ? Json() : Json(launch.failure)},
                            {"log", launch.log}});
    }
    return {{"metric", json_of(settings.metric.pattern())},
            {"reduce", name_of(settings.metric.reduction())},
            {"maximize", settings.metric.maximize()},
            {"threshold", settings.threshold},
            {"seed", settings.seed},
            {"contrasts", contrasts},
            {"launches", launches}};
}

}  // namespace shmemtune
