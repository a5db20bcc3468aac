#include "cli/paired_options.h"

#include <random>

#include "cli/flag_values.h"
#include "support/error.h"
#include "support/format.h"

namespace shmemtune {
namespace {

OutcomeMetric read_outcome_metric(const Invocation& invocation, const OutcomeMetric& stated) {
    const bool is_new = invocation.has("--metric");
    if (const auto pattern = is_new ? invocation.value("--metric") : stated.pattern()) {
        return {*pattern, enum_flag<Reduction>(invocation, "--reduce").value_or(stated.reduction()),
                invocation.has("--maximize") || (!is_new && stated.maximize())};
    }
    for (const char* flag : {"--reduce", "--maximize"}) {
        if (invocation.has(flag)) throw UserError(formatted("{} needs --metric", flag));
    }
    return {};
}

}  // namespace

std::uint32_t read_seed(const Invocation& invocation) {
    const auto seed = whole_flag(invocation, "--seed");
    return seed ? *seed : std::random_device()() % 1'000'000;
}

OptionGroup paired_options() {
    return {"Paired runs",
            {{"--metric", "REGEX", "Its first group is the figure; wall time without it"},
             with_choices(
                 {"--reduce", "HOW", "Fold several matches: worst (the default), median or p99"},
                 all_names<Reduction>()),
             {"--maximize", "", "A larger figure is better"},
             {"--threshold", "PERCENT", "The least worthwhile gain; 2% by default"},
             {"--check", "CMD", "Must pass after each launch, whose output is its input"},
             {"--budget", "LAUNCHES", "The most launches to spend"},
             {"--seed", "N", "Repeat an order of launches"},
             {"--timeout", "SECONDS", "The limit of each launch; 300 by default"},
             {"--out", "DIR", "Work and keep the logs here, and not under TMPDIR"}}};
}

PairedSettings read_paired_settings(const Invocation& invocation, PairedSettings settings) {
    settings.metric = read_outcome_metric(invocation, settings.metric);
    settings.seed = read_seed(invocation);
    if (invocation.has("--check")) settings.check = invocation.value("--check");
    if (const auto budget = count_flag(invocation, "--budget", 1'000'000)) settings.budget = budget;
    if (settings.check && trim(*settings.check).empty()) throw UserError("--check has no value");
    settings.threshold = share_flag(invocation, "--threshold").value_or(settings.threshold);
    if (const auto seconds = seconds_flag(invocation, "--timeout"))
        settings.limit = std::chrono::seconds(*seconds);
    return settings;
}

std::vector<Option> guard_options() {
    return {{"--guard", "REGEX", "A second figure, which must not get worse", true},
            {"--guard-maximize", "REGEX", "The same, where more is better", true}};
}

void add_guards(const Invocation& invocation, PairedSettings& settings) {
    for (const std::string flag : {"--guard", "--guard-maximize"}) {
        for (const std::string& pattern : uses_of(invocation, flag)) {
            settings.figures.push_back({pattern, OutputPattern::of_number(pattern, flag),
                                        flag == "--guard" ? std::nullopt : std::optional(true)});
        }
    }
}

std::vector<std::string_view> sanitizer_choices() {
    std::vector<std::string_view> choices = all_names<SanitizerTool>();
    choices.emplace_back("none");
    return choices;
}

std::vector<SanitizerTool> read_sanitizer_tools(const Invocation& invocation) {
    const std::vector<std::string_view> choices = sanitizer_choices();
    std::vector<SanitizerTool> tools;
    for (const std::string& name : list_flag(invocation, "--sanitizer")) {
        const std::size_t index = choice_index("--sanitizer", name, choices);
        if (choices[index] != "none") tools.push_back(static_cast<SanitizerTool>(index));
    }
    return tools;
}

}  // namespace shmemtune
