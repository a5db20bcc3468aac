// The user's own --param and --env.

#include "advice/doctor/settings/parts.h"
#include "advice/doctor/settings/reading.h"
#include "advice/doctor/settings/setting_checks.h"
#include "advice/space/draft.h"
#include "advice/space/values.h"
#include "nvshmem/deepep.h"
#include "nvshmem/settings/spelling.h"
#include "support/error.h"
#include "support/format.h"
#include "support/shell.h"

namespace shmemtune::tune {
namespace {

using AskedValues = std::vector<std::optional<std::string>>;

/// The doctor's checks that one variable can fail by itself.
constexpr auto name_checks = std::to_array<Check>({
    {"setting-unknown", "", setting_check::unknown},
    {"setting-not-in-release", "", setting_check::not_in_release},
});
constexpr auto value_checks = std::to_array<Check>({
    {"transport-name-unknown", "", check_transport_name},
    {"switch-means-on", "", setting_check::switch_means_on},
    {"setting-value-invalid", "", setting_check::invalid_value},
    {"unsafe-setting", "", setting_check::unsafe},
});

Findings doctor_on(const SpaceDraft& draft, std::span<const Check> checks, const std::string& name,
                   const std::string& value) {
    Node node;
    node.software.nvshmem.version = draft.subject.node.software.nvshmem.version;
    node.settings.environment[name] = {value, stated_by("--env", formatted("{}={}", name, value))};
    const Job job;
    Findings findings = run_checks(checks, Subject(node, job));
    for (Finding& finding : findings) finding.commands.clear();
    return findings;
}

std::string way_around(const std::string& name) {
    return formatted("To search it even so, use `--param V=...` with `env {}={{V}} PROGRAM`.",
                     name);
}

void check_asked_name(SpaceDraft& draft, const std::string& name) {
    const bool is_known = find_setting(name) || find_retired(name) || name.starts_with("SHMEM_");
    if (!is_known && draft.request.program.mentions(name)) return;
    const Respelling meant = is_known ? Respelling{}
                             : find_setting(in_capitals(name))
                                 ? Respelling{find_setting(in_capitals(name)), true}
                                 : respell(name);
    const auto& release = draft.planned.release;
    const bool may_be_new = release && !reaches(newest_modelled, *release) && !meant.sure;
    if (meant.spec && !may_be_new) {
        throw UserError(formatted("--env {}: NVSHMEM has no such setting (did you mean {}?). {}",
                                  name, meant.spec->full_name(), way_around(name)));
    }
    for (Finding& finding : doctor_on(draft, name_checks, name, "1")) {
        finding.severity = Severity::warning;
        finding.message += " It is searched as you asked.";
        finding.evidence.front() = stated_by("--env", name);
        draft.report(std::move(finding));
    }
}

void check_asked_value(SpaceDraft& draft, const std::string& name, const std::string& value) {
    const SettingSpec* spec = find_setting(name);
    if (!spec || value == draft.current_value(name)) return;
    // Such a number means what it says, and only its range is in doubt.
    const auto count = parse_count(value);
    const bool is_plain =
        spec->type != SettingType::text && count && std::to_string(*count) == value;
    for (Finding& finding : doctor_on(draft, value_checks, name, value)) {
        if (finding.id == "unsafe-setting") {
            throw UserError(formatted("--env: {} A wrong result could win the search. {}",
                                      finding.message, way_around(name)));
        }
        if (finding.severity == Severity::note) continue;
        finding.fix = finding.fix.substr(0, finding.fix.find(" Unset, it has"));
        if (!is_plain) throw UserError(formatted("--env: {} {}", finding.message, finding.fix));
        finding.severity = Severity::warning;
        draft.report(std::move(finding));
    }
}

void report_config_override(SpaceDraft& draft, const std::string& name, const Setting& line) {
    auto commands = draft.subject.commands_to_set({}, {name});
    std::erase_if(commands,
                  [](const std::string& command) { return command.starts_with("unset"); });
    draft.report(
        {"config-file-wins",
         Severity::error,
         formatted("{} sets {} to {}, and a config file wins over the environment, so "
                   "every candidate would run with that value.{}",
                   line.evidence->place(), name, shell_quote(line.value),
                   unless_older(draft.subject, first_release_with(Behaviour::config_files))),
         "Delete the line, and export its value if it is to be the baseline.",
         {line.evidence},
         std::move(commands)});
}

void report_overwrite(SpaceDraft& draft, const std::string& name, const Overwrite& overwrite) {
    const char* verb = overwrite.value ? "sets" : "unsets";
    if (overwrite.is_on_command_line) {
        draft.report(
            {"command-sets-variable",
             Severity::error,
             formatted("The command {} {} itself, against the values of `--env`.", verb, name),
             "Take that out of the command, and export the value if it is to be the baseline.",
             {overwrite.evidence}});
        return;
    }
    draft.report({"program-sets-variable",
                  Severity::warning,
                  formatted("{} {} {}. If that line runs, the values of `--env` change nothing.",
                            overwrite.evidence->place(), verb, name),
                  "Have it set the variable only where it is unset.",
                  {overwrite.evidence}});
}

void add_asked_variable(SpaceDraft& draft, const std::string& name, const AskedValues& values) {
    check_asked_name(draft, name);
    for (const auto& value : values) {
        if (value) check_asked_value(draft, name, *value);
    }
    if (draft.subject.job.is_deepep() && includes(deepep::overwritten, name)) {
        draft.leave_out(name, "DeepEP overwrites it");
        draft.report({"deepep-overwrites",
                      Severity::warning,
                      formatted("DeepEP sets {} itself, so it is not searched.", name),
                      "Search the arguments of deep_ep.Buffer instead, with `--param`.",
                      {stated_by("--env", name)}});
        return;
    }
    if (const Setting* line = draft.overriding_line(name))
        report_config_override(draft, name, *line);
    const auto& overwrites = draft.request.program.overwrites();
    if (const auto found = overwrites.find(name); found != overwrites.end())
        report_overwrite(draft, name, found->second);
    if (const TuningSpec* tuning = find_tuning(name);
        tuning && tuning->tune_class == TuneClass::site) {
        draft.report({"site-setting",
                      Severity::note,
                      formatted("{} is the fabric's administrator's to choose: a value that is "
                                "faster for you can harm other jobs.",
                                name),
                      "",
                      {stated_by("--env", name)}});
    }

    Factor factor = draft.variable_factor(name, values);
    for (const auto& value : values) {
        if (std::ranges::count(factor.levels, value.value_or("unset"), &Level::label) == 0) {
            draft.leave_out(formatted("{}={}", name, value.value_or("unset")),
                            "NVSHMEM reads it as a value that is already in the search");
        }
    }
    draft.add(std::move(factor), "your `--env`");
}

void add_parameter(SpaceDraft& draft, const std::string& name, const AskedValues& values) {
    Factor factor{.name = name, .is_parameter = true};
    for (const auto& value : values) {
        const std::string label = value.value_or("unset");
        if (std::ranges::count(factor.levels, label, &Level::label) == 0)
            factor.levels.push_back({label, place_in_order("", label)});
    }
    draft.add(std::move(factor), "your `--param`");
}

}  // namespace

void add_asked_factors(SpaceDraft& draft) {
    const auto& all = draft.request.asked;
    if (all.size() > most_factors) {
        throw UserError(formatted("--param and --env name more than {} factors, which is the limit",
                                  most_factors));
    }
    for (const AskedFactor& asked : all) {
        const std::string flag =
            formatted("{} {}", asked.is_parameter ? "--param" : "--env", asked.name);
        if (std::ranges::count(all, asked.name, &AskedFactor::name) > 1)
            throw UserError(formatted("--param and --env both name {}", asked.name));
        if (includes(draft.request.kept, asked.name))
            throw UserError(formatted("{} searches what --keep holds", flag));
        if (draft.request.is_automatic &&
            (asked.name == transport_factor || asked.name == nics_factor))
            throw UserError(formatted("{}: --auto has a factor of that name", flag));
        const AskedValues values = with_ranges_expanded(asked.values, flag);
        for (const auto& value : values) {
            if (value && (printable(*value) != *value || contains(*value, "\n")))
                throw UserError(formatted("{} has a value that is not one line of text", flag));
        }
        if (const auto text = failed_doubling(values)) {
            draft.report({"range-taken-as-text", Severity::warning,
                          formatted("In {}, {} is one value, since no doubling leads from its "
                                    "first number to its last.",
                                    flag, *text),
                          "For a range, write ends such as 32:1024, or 1..8."});
        }
        (asked.is_parameter ? add_parameter : add_asked_variable)(draft, asked.name, values);
    }
}

}  // namespace shmemtune::tune
