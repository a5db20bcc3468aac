// The factors of --auto that are one setting each.

#include "advice/space/draft.h"
#include "advice/transport/gates.h"
#include "nvshmem/settings/rules.h"
#include "nvshmem/variables.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

/// For one PE on one NIC. Each costs memory on the GPU and room in the NIC's cache.
constexpr std::int64_t most_queue_pairs = 8192;

/// Where --keep holds the setting's group, or another factor stands for it.
std::string why_not_for_auto(const SpaceDraft& draft, const TuningSpec& tuning) {
    const auto& kept = draft.request.kept;
    if (tuning.topic > TuneTopic::tma) return includes(kept, all_collectives) ? held_by_keep : "";
    if (tuning.topic != TuneTopic::several_nics || !draft.why_no_network.empty()) return "";
    const std::string name = tuning.setting().full_name();
    const Subject& subject = draft.subject;
    if (name == variable::ibgda_multi_port && subject.release &&
        !subject.lacks(Behaviour::multi_nic))
        return "from 3.8.0 it is an old name of NVSHMEM_ENABLE_MULTI_PORT";
    const bool has_mapping =
        includes(kept, nics_factor) ||
        std::ranges::count(draft.planned.space.factors, nics_factor, &Factor::name) > 0;
    return has_mapping && includes(variable::nic_choice, name) ? "it is a part of the NIC mapping"
                                                               : "";
}

std::string not_in(const std::optional<Version>& release) {
    return release ? formatted("NVSHMEM {} does not have it", release->text())
                   : "not every release has it; add `--nvshmem-version X.Y.Z` or `--prefix DIR`";
}

/// Empty if the value is worth a launch here.
std::string why_value_is_idle(const SpaceDraft& draft, const SettingSpec& spec,
                              const std::string& value) {
    const Subject& subject = draft.subject;
    for (const ValueRule* rule : rules_for(spec)) {
        if (!rule->allows(value, draft.planned.release.value_or(oldest_modelled)))
            return not_in(draft.planned.release);
    }
    if (spec.full_name() == variable::ibgda_handler && value == "cpu") {
        const GateCheck gate = gdrcopy_gate(subject, "this handler");
        if (gate.outcome > Outcome::open) return gate.text;
    }
    const std::int64_t number = parse_count(value).value_or(0);
    const int pes = subject.job.pes.value_or(0);
    // A radix is cut to the size of the team.
    if (spec.name.ends_with("_KVAL") && pes > 0 && number / 2 >= pes)
        return formatted("a smaller radix already spans the job's {} PEs", pes);
    if (contains(spec.name, "NUM_RC_") && number * pes > most_queue_pairs)
        return formatted("each PE would open more than {} queue pairs", most_queue_pairs);
    return why_deepep_cannot_take(draft, spec.full_name(), value);
}

void add_setting_factor(SpaceDraft& draft, const TuningSpec& tuning) {
    const SettingSpec& spec = tuning.setting();
    const std::string name = spec.full_name();
    std::vector<std::optional<std::string>> values;
    if (tuning.unordered == "unset") values.emplace_back();
    Assignments dropped;
    for (const std::string_view word : words(tuning.values)) {
        const std::string value(word);
        const std::string why = why_value_is_idle(draft, spec, value);
        if (why.empty()) values.emplace_back(value);
        if (!why.empty()) dropped.emplace_back(value, why);
    }
    Factor factor = draft.variable_factor(name, values);
    if (factor.levels.size() == 1) return draft.leave_out(name, dropped.front().second);
    for (const auto& [value, why] : dropped) draft.leave_out(formatted("{}={}", name, value), why);
    draft.add(std::move(factor), std::string(spec.about));
}

}  // namespace

void add_setting_factors(SpaceDraft& draft) {
    const auto& release = draft.planned.release;
    for (const TuningSpec& tuning : tuning_specs()) {
        const std::string name = tuning.setting().full_name();
        if (draft.is_asked_for(name)) continue;
        std::string why = draft.why_off_limits(name);
        if (why.empty()) why = why_not_for_auto(draft, tuning);
        if (why.empty()) why = why_setting_is_idle(draft, name);
        if (why.empty() && !reaches(release.value_or(oldest_modelled), tuning.setting().first))
            why = not_in(release);
        if (why.empty()) why = why_never_active(draft, name);
        if (tuning.tune_class == TuneClass::first && why.empty()) {
            add_setting_factor(draft, tuning);
        } else if (tuning.tune_class == TuneClass::first || includes(draft.request.kept, name)) {
            draft.leave_out(name, why);
        } else if (tuning.tune_class == TuneClass::unsafe) {
            draft.leave_out(name, "unsafe: it can change results");
        } else if (why.empty()) {
            draft.leave_out(name, tuning.tune_class == TuneClass::site
                                      ? "the fabric's administrator decides"
                                      : "less likely to pay for its launches; `--env` adds it");
        }
    }
}

}  // namespace shmemtune::tune
