#include "advice/space/exports.h"

#include "advice/space/asked_route.h"
#include "nvshmem/release.h"
#include "nvshmem/settings/catalogue.h"
#include "nvshmem/settings/tuning.h"
#include "nvshmem/variables.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

/// NVSHMEM trims a value, and takes a # after a blank for a comment.
bool fits_a_config_line(std::string_view value) {
    return trim(value) == value && !value.starts_with('#') && !contains(value, " #") &&
           !contains(value, "\t#") && !contains(value, "\n");
}

/// The settings that decide whether this one acts, and how.
std::vector<std::string> settings_beneath(const std::string& name, const Variables& settings) {
    const SettingSpec* spec = find_setting(name);
    const TuningSpec* tuning = find_tuning(name);
    std::vector<std::string> names;
    if (includes(variable::nic_choice, name))
        names.assign(variable::nic_choice.begin(), variable::nic_choice.end());
    if (!names.empty() || includes(route_variables, name) ||
        (spec && spec->readers != plugins::core) || (tuning && tuning->is_about_the_network())) {
        names.insert(names.end(), route_variables.begin(), route_variables.end());
        if (route_asked_by(settings).host == Transport::libfabric)
            names.insert(names.end(), {variable::libfabric_provider, variable::disable_vmm,
                                       "FI_EFA_ENABLE_SHM_TRANSFER"});
    }
    for (const SettingDependency& dependency : dependencies_of(name))
        names.push_back(dependency.on);
    for (const SettingCeiling& limit : setting_ceilings()) {
        if (limit.name == name) names.emplace_back(limit.ceiling);
    }
    return names;
}

}  // namespace

Variables environment_of(const SearchSpace& space, const Candidate& candidate,
                         Variables environment) {
    for (std::size_t i = 0; i < space.factors.size(); ++i) {
        const Level& level = space.factors[i].levels[candidate[i]];
        for (const std::string& name : level.unsets) environment.erase(name);
        for (const auto& [name, value] : level.exports) environment[name] = value;
    }
    return environment;
}

Variables parameters_of(const SearchSpace& space, const Candidate& candidate) {
    Variables parameters;
    for (std::size_t i = 0; i < space.factors.size(); ++i) {
        const Factor& factor = space.factors[i];
        if (factor.is_parameter) parameters[factor.name] = factor.levels[candidate[i]].label;
    }
    return parameters;
}

Assignments values_of(const SearchSpace& space, const Candidate& candidate) {
    Assignments values;
    for (std::size_t i = 0; i < space.factors.size(); ++i) {
        const Factor& factor = space.factors[i];
        const Level& level = factor.levels[candidate[i]];
        values.emplace_back(factor.name, level.label);
        for (const auto& [name, value] : level.exports) {
            if (name != factor.name) values.emplace_back(name, value);
        }
    }
    return values;
}

Exports changes_of(const SearchSpace& space, const Candidate& candidate) {
    Exports changes;
    for (const std::size_t i : changed_factors(candidate)) {
        const Level& before = space.factors[i].levels.front();
        const Level& level = space.factors[i].levels[candidate[i]];
        for (const auto& entry : level.exports) {
            if (!includes(before.exports, entry)) changes.set.emplace_back(entry);
        }
        for (const std::string& name : level.unsets) {
            if (!includes(before.unsets, name)) changes.unset.push_back(name);
        }
    }
    return changes;
}

Exports exports_of(const PlannedSpace& planned, const Candidate& candidate) {
    Exports exports = changes_of(planned.space, candidate);
    const Variables settings = environment_of(planned.space, candidate, planned.fixed);
    std::vector<std::string> names = exports.unset;
    for (const auto& [name, value] : exports.set) names.push_back(name);
    for (std::size_t i = 0; i < names.size(); ++i) {
        for (const std::string& name : settings_beneath(names[i], settings)) {
            if (includes(names, name) || !planned.inherited.contains(name)) continue;
            names.push_back(name);
            exports.set.emplace_back(name, planned.inherited.at(name));
        }
    }
    return exports;
}

ConfigText config_text(const PlannedSpace& planned, const Candidate& candidate) {
    const Exports changes = exports_of(planned, candidate);
    std::string lines;
    std::vector<std::string> unread;
    for (const auto& [name, value] : changes.set) {
        if (find_setting(name) && name != variable::conf_file && fits_a_config_line(value)) {
            lines += formatted("{}={}\n", name, value);
        } else {
            unread.push_back(name);
        }
    }
    if (lines.empty()) return {};
    const Version since = first_release_with(Behaviour::config_files);
    const std::string first = formatted("{}.{}", since.major, since.minor);
    if (planned.release && !Release(*planned.release).has(Behaviour::config_files)) {
        return {"",
                {formatted("NVSHMEM {} reads no config file; that came with {}.",
                           planned.release->text(), first)}};
    }

    std::vector<std::string> parameters;
    for (const std::size_t i : changed_factors(candidate)) {
        const Factor& factor = planned.space.factors[i];
        if (factor.is_parameter) parameters.push_back(factor.name);
    }
    ConfigText config;
    const auto omit = [&](const std::vector<std::string>& names, const char* lead) {
        if (!names.empty()) config.omissions.push_back(formatted("{} {}.", lead, list_of(names)));
    };
    omit(unread, "A config file cannot carry these, so export them:");
    omit(changes.unset, "A config file cannot unset a variable, so unset these yourself:");
    omit(parameters, "Parameters go in the command, not in a config file:");
    std::vector<std::string> others;
    for (const auto& [name, value] : planned.inherited) {
        if (std::ranges::count(changes.set, name, &Assignments::value_type::first) == 0 &&
            !includes(changes.unset, name) && name != variable::conf_file)
            others.push_back(name);
    }
    omit(others, "The gain was measured with these of your settings too, so keep them:");
    if (const std::string named = value_of(planned.fixed, variable::conf_file); !named.empty()) {
        config.omissions.push_back(
            formatted("NVSHMEM_CONF_FILE names one file only, so add these lines to {}.",
                      join(words(named, "\r\n"), " ")));
    }
    config.text = formatted(
        "# From shmemtune tune. NVSHMEM {} and later read this file as ~/.nvshmem.conf, or "
        "where\n# NVSHMEM_CONF_FILE names it. It then wins over the environment.\n",
        first);
    for (const std::string& omission : config.omissions)
        config.text += formatted("# {}\n", omission);
    config.text += lines;
    return config;
}

}  // namespace shmemtune::tune
