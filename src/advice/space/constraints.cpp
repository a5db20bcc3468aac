// Which factors are idle when, and which combinations must not be launched.

#include <bit>

#include "advice/space/asked_route.h"
#include "advice/space/draft.h"
#include "advice/space/exports.h"
#include "nvshmem/settings/values.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

/// Something that a few variables decide.
struct SettingRule {
    std::vector<std::string> names;
    std::function<bool(const Variables&)> holds;
    std::string unmet;  ///< A clause, for where it never holds.
};

bool sets_any(const Factor& factor, const std::vector<std::string>& names) {
    const Level& level = factor.levels.front();
    return std::ranges::any_of(names, [&](const std::string& name) {
        return level.exports.contains(name) || includes(level.unsets, name);
    });
}

/// The factors that bear on a rule, and each mix of their levels under which it holds.
struct RuleMixes {
    std::vector<std::size_t> factors;
    std::vector<Candidate> holding;
};

RuleMixes mixes_of(const PlannedSpace& planned, const SettingRule& rule) {
    RuleMixes mixes;
    SearchSpace part;
    for (std::size_t i = 0; i < planned.space.factors.size(); ++i) {
        const Factor& factor = planned.space.factors[i];
        if (!sets_any(factor, rule.names)) continue;
        mixes.factors.push_back(i);
        part.factors.push_back({factor.name, factor.levels});
    }
    Variables fixed = planned.fixed;
    std::erase_if(fixed, [&](const auto& entry) { return !includes(rule.names, entry.first); });
    constexpr std::size_t most_mixes = 100'000;
    auto all = part.all_candidates(most_mixes);
    if (!all) {
        throw UserError(
            formatted("the values of {} make more than {} combinations to check, which "
                      "is the limit",
                      list_of(rule.names), most_mixes));
    }
    for (Candidate& mix : *all) {
        if (rule.holds(environment_of(part, mix, fixed))) mixes.holding.push_back(std::move(mix));
    }
    return mixes;
}

/// A switch counts as 0 or 1.
long count_in(const Variables& settings, std::string_view name) {
    const SettingSpec& spec = *find_setting(name);
    const std::string text =
        settings.contains(name) ? value_of(settings, name) : std::string(spec.usual);
    return spec.type == SettingType::flag ? flag_value(text) : integer_value(text).value;
}

SettingRule route_rule(const std::function<bool(const AskedRoute&)>& holds,
                       std::string unmet = "") {
    return {{route_variables.begin(), route_variables.end()},
            [holds](const Variables& settings) { return holds(route_asked_by(settings)); },
            std::move(unmet)};
}

/// None for a setting that acts under any transport.
std::optional<SettingRule> transport_rule(const SpaceDraft& draft, const std::string& name) {
    const SettingSpec* spec = find_setting(name);
    const TuningSpec* tuning = find_tuning(name);
    const TuneTopic topic = tuning ? tuning->topic : TuneTopic::any_job;
    Plugins readers = spec ? spec->readers : name == nics_factor ? plugins::verbs : plugins::core;
    if (name == variable::ibgda_multi_port && !draft.subject.lacks(Behaviour::multi_nic))
        readers = plugins::core;
    if (readers == plugins::core && topic != TuneTopic::proxy) return std::nullopt;

    // What the user asks for stays, however the gates judge.
    const auto unrunnable = draft.is_asked_for(name) ? std::vector<Transport>() : draft.unrunnable;
    const auto acts = [=](const AskedRoute& route) {
        if (includes(unrunnable, route.transport())) return false;
        if (topic == TuneTopic::proxy)
            return !is_gpu_initiated(route.transport()) && route.host != Transport::none;
        return topic == TuneTopic::gdaki ? route.gdaki : (route.loaded() & readers) != 0;
    };
    return route_rule(
        acts, formatted("no candidate uses {}", topic == TuneTopic::proxy ? "the CPU proxy"
                                                : topic == TuneTopic::gdaki
                                                    ? "gpunetio-gdaki"
                                                    : list_of(plugins::names(readers), "or")));
}

void add_hca_rules(std::vector<SettingRule>& rules, const SpaceDraft& draft,
                   const std::string& name) {
    if (name != variable::hca_list && name != variable::hca_mapping) return;
    if (const auto& release = draft.subject.release;
        release && release->has(Behaviour::hca_settings_need_flag)) {
        rules.push_back(
            {{variable::mapping_flag},
             [](const Variables& settings) {
                 return count_in(settings, variable::mapping_flag) != 0;
             },
             formatted("from 3.8.0 it acts only while {} is on", variable::mapping_flag)});
    }
    if (name != variable::hca_mapping) return;
    rules.push_back(
        {{variable::hca_list},
         [](const Variables& settings) { return value_of(settings, variable::hca_list).empty(); },
         formatted("{} wins over it", variable::hca_list)});
}

/// All must hold for the factor to act.
std::vector<SettingRule> rules_of(const SpaceDraft& draft, const std::string& name) {
    std::vector<SettingRule> rules;
    if (auto rule = transport_rule(draft, name)) rules.push_back(std::move(*rule));
    add_hca_rules(rules, draft, name);
    for (const SettingDependency& dependency : dependencies_of(name)) {
        const auto holds = [dependency](const Variables& settings) {
            return (count_in(settings, dependency.on) == 0) == dependency.needs_zero;
        };
        rules.push_back({{dependency.on},
                         holds,
                         formatted("it acts only while {} is {}0", dependency.on,
                                   dependency.needs_zero ? "" : "not ")});
    }
    return rules;
}

/// Each factor goes after those that it depends on, and otherwise keeps its place.
void put_in_order(SpaceDraft& draft) {
    PlannedSpace& planned = draft.planned;
    const std::vector<Factor> factors = std::exchange(planned.space.factors, {});
    const std::vector<std::string> reasons = std::exchange(planned.reasons, {});
    std::vector<bool> is_placed(factors.size());
    const std::function<void(std::size_t)> place = [&](std::size_t index) {
        if (is_placed[index]) return;
        is_placed[index] = true;
        for (const SettingRule& rule : rules_of(draft, factors[index].name)) {
            for (std::size_t other = 0; other < factors.size(); ++other) {
                if (sets_any(factors[other], rule.names)) place(other);
            }
        }
        draft.add(factors[index], reasons[index]);
    };
    for (std::size_t index = 0; index < factors.size(); ++index) place(index);
}

void report_idle(SpaceDraft& draft, const std::string& name, const std::string& why,
                 const char* fix) {
    draft.report(
        {"setting-cannot-act",
         Severity::warning,
         formatted("{} seems to change nothing: {}. It is searched as you asked.", name, why),
         fix,
         {stated_by("--env", name)}});
}

/// Only on what is known: the user needs no proof that a setting can act.
bool is_shown_idle(SpaceDraft& draft, const std::string& name) {
    if (!draft.is_asked_for(name) || !(draft.knows_hardware() || draft.subject.job.is_deepep()))
        return false;
    const std::string why = why_setting_is_idle(draft, name);
    if (why.empty() || why == gpu_not_shown || why == nic_not_shown) return false;
    report_idle(draft, name, why, "Leave it out, which saves its launches.");
    return true;
}

// Conditions can only say "and", so a level stays if any mix with it lets the factor act.
void add_needs(SpaceDraft& draft, std::size_t index) {
    auto& factors = draft.planned.space.factors;
    if (factors[index].is_parameter) return;
    const bool is_reported = is_shown_idle(draft, factors[index].name);
    for (const SettingRule& rule : rules_of(draft, factors[index].name)) {
        const RuleMixes mixes = mixes_of(draft.planned, rule);
        if (mixes.holding.empty()) {
            if (!is_reported)
                report_idle(draft, factors[index].name, rule.unmet,
                            "Unless your program sees to that itself, export what it needs, or "
                            "search that too.");
            factors[index].needs.clear();
            return;
        }
        for (std::size_t i = 0; i < mixes.factors.size() && mixes.factors[i] < index; ++i) {
            std::set<std::size_t> levels;
            for (const Candidate& mix : mixes.holding) levels.insert(mix[i]);
            if (levels.size() < factors[mixes.factors[i]].levels.size())
                factors[index].needs.push_back({mixes.factors[i], {levels.begin(), levels.end()}});
        }
    }
}

/// Forbids the mixes under which the rule holds, together with `also`. Returns whether any does.
bool forbid(PlannedSpace& planned, const SettingRule& rule, const Conditions& also = {}) {
    const RuleMixes mixes = mixes_of(planned, rule);
    std::map<Candidate, std::vector<std::size_t>> last_levels;
    for (const Candidate& mix : mixes.holding) {
        if (mix.empty()) planned.space.forbidden.push_back(also);
        if (!mix.empty()) last_levels[{mix.begin(), mix.end() - 1}].push_back(mix.back());
    }
    for (const auto& [earlier, levels] : last_levels) {
        Conditions& conditions = planned.space.forbidden.emplace_back(also);
        for (std::size_t i = 0; i < earlier.size(); ++i)
            conditions.push_back({mixes.factors[i], {earlier[i]}});
        conditions.push_back({mixes.factors.back(), levels});
    }
    return !mixes.holding.empty();
}

/// What the baseline itself breaks is for its launch to show.
void forbid_fatal(SpaceDraft& draft, const SettingRule& rule, const std::string& shown) {
    const SearchSpace& space = draft.planned.space;
    if (rule.holds(environment_of(space, space.baseline(), draft.planned.fixed))) return;
    if (forbid(draft.planned, rule)) draft.leave_out(shown, "the transport would not start");
}

void forbid_fatal_mixes(SpaceDraft& draft) {
    forbid_fatal(draft, route_rule(&AskedRoute::is_fatal),
                 "GDAKI beside IBGDA or without gpunetio");
    for (const SettingCeiling& limit : setting_ceilings()) {
        SettingRule rule = route_rule(nullptr);
        rule.names.insert(rule.names.end(), {std::string(limit.name), std::string(limit.ceiling)});
        rule.holds = [limit](const Variables& settings) {
            long most = count_in(settings, limit.ceiling);
            if (most <= 0 || !(route_asked_by(settings).loaded() & limit.plugin)) return false;
            if (limit.rounds_up)
                most = static_cast<long>(std::bit_ceil(static_cast<unsigned long>(most)));
            return count_in(settings, limit.name) > most;
        };
        forbid_fatal(draft, rule, formatted("{} above {}", limit.name, limit.ceiling));
    }
}

void forbid_misfit_nics(SpaceDraft& draft) {
    const auto& factors = draft.planned.space.factors;
    const auto nics = std::ranges::find(factors, nics_factor, &Factor::name);
    if (draft.nics_not_for.empty()) return;
    for (std::size_t level = 1; level < nics->levels.size(); ++level) {
        const auto& others = draft.nics_not_for.at(nics->levels[level].label);
        forbid(draft.planned, route_rule([&](const AskedRoute& route) {
                   return includes(others, route.transport());
               }),
               {{static_cast<std::size_t>(nics - factors.begin()), {level}}});
    }
}

void honour_policy(SpaceDraft& draft) {
    const Job& job = draft.subject.job;
    const SettingRule ruled_out =
        route_rule([&](const AskedRoute& route) { return !route.is_allowed(job); });
    if (!forbid(draft.planned, ruled_out)) return;
    const SearchSpace& space = draft.planned.space;
    const AskedRoute today =
        route_asked_by(environment_of(space, space.baseline(), draft.planned.fixed));
    if (today.is_allowed(job)) {
        draft.leave_out("some of your transports", "`--require` or `--avoid` rules them out");
        if (std::ranges::none_of(route_variables,
                                 [&](const char* name) { return draft.is_asked_for(name); }))
            return;
        return draft.report({"asked-transport-ruled-out", Severity::warning,
                             "Your `--env` gives transports that `--require` or `--avoid` rules "
                             "out, and these are not launched.",
                             "Leave out whichever you did not mean."});
    }
    const bool has_none = space.size() == 0;
    draft.report({has_none ? "no-allowed-transport" : "baseline-ruled-out",
                  has_none ? Severity::error : Severity::warning,
                  formatted("Your settings use {}, which `--require` or `--avoid` rules out{}",
                            name_of(today.transport()),
                            has_none ? ", and no candidate uses a transport that they allow."
                                     : ". They are still the baseline that a winner must beat."),
                  has_none
                      ? "Export the settings of one, which `shmemtune transport` writes, or search "
                        "it with `--env` or `--auto`."
                      : ""});
}

}  // namespace

std::string why_never_active(const SpaceDraft& draft, const std::string& name) {
    for (const SettingRule& rule : rules_of(draft, name)) {
        if (mixes_of(draft.planned, rule).holding.empty()) return rule.unmet;
    }
    return "";
}

void constrain(SpaceDraft& draft) {
    put_in_order(draft);
    for (std::size_t index = 0; index < draft.planned.space.factors.size(); ++index)
        add_needs(draft, index);
    forbid_fatal_mixes(draft);
    forbid_misfit_nics(draft);
    honour_policy(draft);
}

}  // namespace shmemtune::tune
