#include "advice/space/exports.h"

#include "nvshmem/release.h"
#include "nvshmem/settings/catalogue.h"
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

ConfigText config_text(const PlannedSpace& planned, const Candidate& candidate) {
    const Exports changes = changes_of(planned.space, candidate);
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
    if (const std::string named = value_of(planned.fixed, variable::conf_file); !named.empty()) {
        config.omissions.push_back(
            formatted("NVSHMEM_CONF_FILE names one file only, so add these lines to {}.",
                      join(words(named, "\r\n"), " ")));
    }
    config.text = formatted(
        "# From shmemtune tune. NVSHMEM {} and later read this file as "
        "~/.nvshmem.conf, or where\n# NVSHMEM_CONF_FILE names it. It then "
        "wins over the environment.\n",
        first);
    for (const std::string& omission : config.omissions)
        config.text += formatted("# {}\n", omission);
    config.text += lines;
    return config;
}

}  // namespace shmemtune::tune
