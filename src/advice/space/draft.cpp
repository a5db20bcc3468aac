#include "advice/space/draft.h"

#include "advice/space/values.h"
#include "nvshmem/deepep.h"
#include "nvshmem/settings/values.h"
#include "nvshmem/variables.h"
#include "support/format.h"

namespace shmemtune::tune {
namespace {

/// What NVSHMEM takes the variable for while it is unset, where that is certain.
std::optional<std::string> meaning_of_unset(const SpaceDraft& draft, const std::string& name) {
    const SettingSpec* spec = find_setting(name);
    const TuningSpec* tuning = find_tuning(name);
    const auto& release = draft.planned.release;
    if (!spec || spec->usual.empty() || (tuning && tuning->unordered == "unset") ||
        (!release && std::ranges::any_of(old_defaults(*spec), [](const OldDefault& old) {
            return !reaches(oldest_modelled, old.changed_in);
        })))
        return std::nullopt;
    return std::string(spec->default_in(release.value_or(newest_modelled)));
}

}  // namespace

void SpaceDraft::add(Factor factor, std::string reason) {
    planned.space.factors.push_back(std::move(factor));
    planned.reasons.push_back(std::move(reason));
}

void SpaceDraft::leave_out(const std::string& name, const std::string& reason) {
    auto group = std::ranges::find(planned.left_out, reason, &LeftOut::reason);
    if (group == planned.left_out.end()) group = planned.left_out.insert(group, {{}, reason});
    if (!includes(group->names, name)) group->names.push_back(name);
}

const Setting* SpaceDraft::overriding_line(std::string_view name) const {
    if (!name.starts_with(setting_prefix) || name == variable::conf_file ||
        subject.lacks(Behaviour::config_files))
        return nullptr;
    const Setting* line = nullptr;
    for (const auto* files : {&request.config_files, &request.searched_files}) {
        for (const ConfigFile& file : *files) {
            if (const auto found = file.values.find(name); found != file.values.end())
                line = &found->second;
        }
    }
    return line;
}

std::string SpaceDraft::why_off_limits(const std::string& name) const {
    if (includes(request.kept, name)) return held_by_keep;
    if (is_asked_for(name)) return formatted("your `--env` searches {}", name);
    if (const Setting* line = overriding_line(name)) {
        return formatted("{} sets it, and a config file wins over the environment",
                         line->evidence->place());
    }
    if (subject.job.is_deepep() && includes(deepep::overwritten, name))
        return "DeepEP overwrites it";
    const auto& overwrites = request.program.overwrites();
    const auto found = overwrites.find(name);
    return found == overwrites.end()
               ? ""
               : formatted("{} overwrites it", found->second.evidence->place());
}

bool SpaceDraft::knows_hardware() const {
    return !subject.node.gpus.empty() &&
           !(subject.node.probed_live && request.shape.may_run_elsewhere);
}

bool SpaceDraft::is_asked_for(std::string_view name) const {
    return std::ranges::any_of(request.asked, [&](const AskedFactor& asked) {
        return !asked.is_parameter && asked.name == name;
    });
}

std::optional<std::string> SpaceDraft::current_value(std::string_view name) const {
    const auto found = request.environment.find(name);
    return found == request.environment.end() ? std::nullopt : std::optional(found->second);
}

Factor SpaceDraft::variable_factor(const std::string& name,
                                   const std::vector<std::optional<std::string>>& values) const {
    const auto usual = meaning_of_unset(*this, name);
    // A program that names the variable may give it a default of its own.
    const auto if_unset = request.program.mentions(name) ? std::nullopt : usual;
    const auto meaning = [&](const std::optional<std::string>& value) {
        const auto& read = value ? value : if_unset;
        return read ? std::optional(meaning_of(name, *read)) : std::nullopt;
    };
    Factor factor{name};
    std::vector<std::optional<std::string>> meanings;
    const auto add_level = [&](const std::optional<std::string>& value) {
        if (includes(meanings, meaning(value))) return;
        meanings.push_back(meaning(value));
        Level& level = factor.levels.emplace_back(Level{value.value_or("unset")});
        if (const auto& read = value ? value : usual) level.number = place_in_order(name, *read);
        if (value) level.exports[name] = *value;
        if (!value) level.unsets = {name};
    };
    add_level(current_value(name));
    for (const auto& value : values) {
        if (value && !current_value(name) && meaning(value) == meanings.front())
            factor.levels.front().label = *value;
        add_level(value);
    }
    return factor;
}

}  // namespace shmemtune::tune
