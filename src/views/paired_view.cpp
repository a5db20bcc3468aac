#include "views/paired_view.h"

#include "experiment/paired/speedup_text.h"
#include "support/format.h"
#include "views/prose.h"

namespace shmemtune {

std::vector<std::string> check_row(std::string name, const RunCheck& check) {
    return {std::move(name), in_words(check.status), check.detail};
}

std::string describe_timing(const PairedSettings& settings) {
    const auto pattern = settings.metric.pattern();
    return formatted("in random order (`--seed {}`), by {}", settings.seed,
                     pattern ? formatted("`{}`, where {} is better", *pattern,
                                         settings.metric.maximize() ? "more" : "less")
                             : "wall time in seconds");
}

Table timing_table(const PairedResult& runs, std::size_t candidate, std::string_view its_name) {
    Table table{{"Arm", "Median", "Failed", "Pairs", formatted("Against it, {} is", its_name)}};
    for (std::size_t arm = 0; arm < runs.arms.size(); ++arm) {
        const std::size_t failures = runs.failures_of(arm).size();
        table.rows.push_back({runs.arms[arm], runs.median_text(arm),
                              failures == 0 ? "" : std::to_string(failures), "", ""});
    }
    for (const auto& [contrast, judged, cut_short, gains] : runs.contrasts) {
        if (contrast.figure || contrast.candidate != candidate) continue;
        table.rows[contrast.baseline][3] = std::to_string(judged.pairs);
        table.rows[contrast.baseline][4] =
            formatted("{}{}", name_of(judged.verdict),
                      judged.speedup ? ": " + describe_speedup(*judged.speedup) : "");
    }
    return without_empty_columns(std::move(table));
}

}  // namespace shmemtune
