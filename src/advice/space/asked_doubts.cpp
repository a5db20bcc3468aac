// The user's --env factors that are well formed, and yet dead or fatal here. They stay in.

#include "advice/doctor/settings/parts.h"
#include "advice/space/asked_route.h"
#include "advice/space/draft.h"
#include "advice/transport/candidates.h"
#include "advice/transport/gates.h"
#include "nvshmem/settings/spelling.h"
#include "nvshmem/settings/values.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/whole_name.h"

namespace shmemtune::tune {
namespace {

/// The doctor's checks that hold a value against the node and the other settings.
constexpr auto checks_in_context = std::to_array<Check>({
    {"hca-list-matches-nothing", "", setting_check::hca_names},
    {"hca-name-prefix", "", setting_check::hca_prefix},
    {"hca-setting-ignored", "", setting_check::hca_needs_flag},
    {"hca-mapping-order-ignored", "", setting_check::mapping_order},
    {"roce-gid-index", "", setting_check::gid_index},
    {"libfabric-vmm", "", setting_check::libfabric_vmm},
    {"libfabric-no-provider", "", setting_check::wrong_provider},
    {"remote-transport-off", "", setting_check::remote_transport_off},
});

void doubt_foreign_name(SpaceDraft& draft, const std::string& name) {
    if (draft.request.program.mentions(name)) return;
    const auto warn = [&](const char* id, const std::string& message, std::string fix) {
        draft.report({id,
                      Severity::warning,
                      message + " It is searched as you asked.",
                      std::move(fix),
                      {stated_by("--env", name)}});
    };
    const SettingSpec* meant = behind_wrong_prefix(name);
    // DEBUG and the like are any program's, and UCX reads its own.
    if (!meant && contains(name, "_") && !name.starts_with("UCX_"))
        meant = find_setting(formatted("{}{}", setting_prefix, in_capitals(name)));
    if (meant) {
        warn("setting-lacks-prefix",
             formatted("NVSHMEM reads only names that start with NVSHMEM_, so not {}.", name),
             formatted("Unless your program reads it, write {}.", meant->full_name()));
    } else if (is_build_variable(name) && !draft.request.has_build) {
        warn("setting-for-build",
             formatted("{} is for builds, and NVSHMEM does not read it at run time.", name),
             "To compare builds, make them with `--build`, or search LD_LIBRARY_PATH.");
    }
}

/// Why the plugin that the value asks for is shown not to start.
Findings failed_start(const Subject& trial, const std::string& name, const std::string& value) {
    std::optional<Transport> transport;
    if (name == variable::remote_transport) transport = route_asked_by({{name, value}}).host;
    if (name == variable::enable_gdaki && flag_value(value)) transport = Transport::gpunetio_gdaki;
    if (name == variable::ibgda_handler || (name == variable::enable_ibgda && flag_value(value)))
        transport = Transport::ibgda;
    if (transport.value_or(Transport::none) == Transport::none) return {};
    const auto judged = judge_candidates(trial);
    for (const GateCheck& gate : judged[static_cast<std::size_t>(*transport)].checks) {
        if (gate.outcome == Outcome::failed && gate.gate <= Gate::runnable) {
            return {{"transport-cannot-start", Severity::warning,
                     formatted("{} does not start: {}.", name_of(*transport), gate.text),
                     "Leave the value out, which saves its launches.", gate.evidence}};
        }
    }
    return {};
}

Findings doubts_about_value(const SpaceDraft& draft, const std::string& name,
                            const std::string& value) {
    Node node = draft.subject.node;
    if (!draft.knows_hardware())
        node = {.software = {node.software.nvshmem}, .settings = node.settings};
    node.settings.environment[name] = {value, stated_by("--env", formatted("{}={}", name, value))};
    const Subject trial(node, draft.subject.job);
    Findings findings =
        merged(failed_start(trial, name, value), run_checks(checks_in_context, trial));
    const auto searches_remedy = [&](const std::string& command) {
        return std::ranges::any_of(draft.request.asked, [&](const AskedFactor& other) {
            return other.name != name && !other.is_parameter && has_whole_name(command, other.name);
        });
    };
    std::erase_if(findings, [&](const Finding& finding) {
        // For a known release, `setting-cannot-act` says so.
        return (finding.id == "hca-setting-ignored" && trial.release) ||
               (finding.id.starts_with("libfabric") &&
                std::ranges::any_of(finding.commands, searches_remedy));
    });
    return findings;
}

Findings doubts_about_number(const SpaceDraft& draft, const std::string& name,
                             const std::string& value) {
    if (const auto ids = words(algorithm_ids(name));
        !ids.empty() && !includes(ids, std::to_string(integer_value(value).value))) {
        return {{"setting-value-invalid", Severity::warning,
                 "NVSHMEM is not known to have that algorithm, and may fail or take another.",
                 formatted("The known ids are {}.", join(ids, ", "))}};
    }
    const std::string why = why_deepep_cannot_take(draft, name, value);
    if (why.empty()) return {};
    return {{"deepep-needs-depth", Severity::warning, why + ".",
             "Keep it above twice the most tokens that a rank dispatches, and use `--check`."}};
}

/// One finding of each kind, which names all the values that have it and the baseline does not.
void doubt_values(SpaceDraft& draft, const Factor& factor) {
    const Findings of_baseline = run_checks(checks_in_context, draft.subject);
    std::map<std::string, std::pair<Finding, std::vector<std::string>>> by_id;
    for (const Level& level : std::span(factor.levels).subspan(1)) {
        if (level.exports.empty()) continue;
        for (const Finding& finding :
             merged(doubts_about_value(draft, factor.name, level.label),
                    doubts_about_number(draft, factor.name, level.label))) {
            if (std::ranges::count(of_baseline, finding.message, &Finding::message) > 0) continue;
            by_id.try_emplace(finding.id, finding, std::vector<std::string>())
                .first->second.second.push_back(level.label);
        }
    }
    for (auto& [id, found] : by_id) {
        auto& [finding, values] = found;
        finding.message = formatted("With {}={}: {}", factor.name, values.front(), finding.message);
        values.erase(values.begin());
        if (!values.empty()) finding.message += formatted(" Likewise with {}.", list_of(values));
        finding.severity = Severity::warning;
        finding.commands.clear();
        draft.report(std::move(finding));
    }
}

void doubt_keep(SpaceDraft& draft, const std::string& name) {
    const TuningSpec* tuning = find_tuning(name);
    const std::string_view group = includes(route_variables, name)            ? transport_factor
                                   : includes(variable::nic_choice, name)     ? nics_factor
                                   : tuning && tuning->topic > TuneTopic::tma ? all_collectives
                                                                              : "";
    if (!includes(draft.request.kept, group)) return;
    draft.report(
        {"keep-overridden",
         Severity::warning,
         formatted("`--keep {}` would hold {}, but your `--env` searches it.", group, name),
         "Leave out whichever you did not mean.",
         {stated_by("--env", name)}});
}

}  // namespace

void doubt_asked_factors(SpaceDraft& draft) {
    for (const Factor& factor : draft.planned.space.factors) {
        if (factor.is_parameter || !draft.is_asked_for(factor.name)) continue;
        if (!find_setting(factor.name)) {
            doubt_foreign_name(draft, factor.name);
            continue;
        }
        doubt_keep(draft, factor.name);
        doubt_values(draft, factor);
    }
}

}  // namespace shmemtune::tune
