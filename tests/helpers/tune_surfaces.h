#pragma once

#include <gmock/gmock.h>

#include "experiment/tune/tuning.h"
#include "helpers/scripted_arms.h"
#include "helpers/temp_folder.h"
#include "support/format.h"

/// Whole runs of `tune`, in which a function stands in for the program.
namespace shmemtune::tune {

/// Given each parameter's level, and how often that candidate was launched before.
using ScriptedSurface = std::function<ArmOutput(const Candidate&, int)>;

inline ProgramRequest scripted_request(const std::vector<int>& levels,
                                       std::optional<int> launches) {
    ProgramRequest request{.program = {"app"}, .folder = "/", .budget = {launches}};
    for (const int count : levels) {
        Factor factor{formatted("P{}", request.program.size() - 1), {}, true};
        for (int i = 0; i < count; ++i) factor.levels.push_back({std::to_string(i), i + 1});
        request.program.push_back(formatted("{{{}}}", factor.name));
        request.planned.space.factors.push_back(factor);
        request.planned.reasons.emplace_back();
    }
    return request;
}

inline test::ScriptedArms runner_of(const ScriptedSurface& surface) {
    return test::ScriptedArms([surface](const std::string& command, int earlier) {
        Candidate at;
        for (const std::string_view word : words(command)) {
            if (const auto level = parse_count(word)) at.push_back(*level);
        }
        return surface(at, earlier);
    });
}

inline Tuning tune_in(const test::TempFolder& folder, const ProgramRequest& request,
                      ArmRunner* live) {
    Journal journal = Journal::open(folder.path(), {"tune"});
    StoredRunner stored(journal, live);
    return tune_program(request, journal, stored);
}

inline Tuning tune_surface(const ProgramRequest& request, const ScriptedSurface& surface) {
    test::ScriptedArms runner = runner_of(surface);
    return tune_in(test::TempFolder(), request, &runner);
}

inline ArmOutput taking(double seconds, std::string text = "") {
    return {.text = std::move(text), .seconds = seconds};
}

/// Only the first two parameters matter, and are best at 2 and 1.
inline double bowl_seconds(const Candidate& at) {
    return (1 + 0.2 * std::abs(static_cast<int>(at[0]) - 2)) * (at[1] == 1 ? 1 : 1.25);
}

inline ArmOutput quiet_bowl(const Candidate& at, int /*earlier*/) {
    return taking(bowl_seconds(at));
}

inline auto has_finding(const std::string& id) {
    return testing::Contains(testing::Field(&Finding::id, id));
}

}  // namespace shmemtune::tune
