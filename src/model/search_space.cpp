#include "model/search_space.h"

#include <algorithm>
#include <functional>
#include <map>

namespace shmemtune::tune {
namespace {

bool hold(const Conditions& conditions, const Candidate& candidate) {
    return std::ranges::all_of(conditions, [&](const Condition& condition) {
        return std::ranges::count(condition.levels, candidate[condition.factor]) > 0;
    });
}

std::size_t choices_at(const SearchSpace& space, std::size_t factor, const Candidate& candidate) {
    return space.is_idle(factor, candidate) ? 1 : space.factors[factor].levels.size();
}

std::size_t last_factor(const Conditions& conditions) {
    return conditions.empty() ? 0 : std::ranges::max(conditions, {}, &Condition::factor).factor;
}

/// Whether the choice at this factor is the one that completes a forbidden combination.
bool becomes_forbidden(const SearchSpace& space, std::size_t factor, const Candidate& candidate) {
    return std::ranges::any_of(space.forbidden, [&](const Conditions& conditions) {
        return last_factor(conditions) == factor && hold(conditions, candidate);
    });
}

/// For each factor, the last whose choice still depends on it.
std::vector<std::size_t> last_uses(const SearchSpace& space) {
    std::vector<std::size_t> last(space.factors.size());
    const auto note = [&](const Conditions& conditions, std::size_t user) {
        for (const Condition& one : conditions) last[one.factor] = std::max(last[one.factor], user);
    };
    for (std::size_t i = 0; i < space.factors.size(); ++i) note(space.factors[i].needs, i);
    for (const Conditions& conditions : space.forbidden) note(conditions, last_factor(conditions));
    return last;
}

}  // namespace

bool SearchSpace::is_idle(std::size_t factor, const Candidate& candidate) const {
    return !hold(factors[factor].needs, candidate);
}

bool SearchSpace::allows(const Candidate& candidate) const {
    return std::ranges::none_of(forbidden,
                                [&](const Conditions& one) { return hold(one, candidate); });
}

Candidate SearchSpace::with(Candidate candidate, std::size_t factor, std::size_t level) const {
    candidate[factor] = level;
    return settled(std::move(candidate));
}

Candidate SearchSpace::settled(Candidate candidate) const {
    for (std::size_t factor = 0; factor < factors.size(); ++factor) {
        if (is_idle(factor, candidate)) candidate[factor] = 0;
    }
    return candidate;
}

std::optional<std::vector<Candidate>> SearchSpace::all_candidates(std::size_t most) const {
    if (size() > static_cast<double>(most)) return std::nullopt;
    std::vector<Candidate> all;
    Candidate candidate = baseline();
    const std::function<void(std::size_t)> choose_from = [&](std::size_t factor) {
        if (factor == factors.size()) return all.push_back(candidate);
        for (std::size_t level = 0; level < choices_at(*this, factor, candidate); ++level) {
            candidate[factor] = level;
            if (!becomes_forbidden(*this, factor, candidate)) choose_from(factor + 1);
        }
    };
    choose_from(0);
    return all;
}

// Choices that no later one depends on are forgotten, so few counts are kept apart.
double SearchSpace::size() const {
    const std::vector<std::size_t> last_use = last_uses(*this);
    std::map<Candidate, double> counts{{baseline(), 1}};
    for (std::size_t factor = 0; factor < factors.size(); ++factor) {
        std::map<Candidate, double> next;
        for (const auto& [chosen, count] : counts) {
            for (std::size_t level = 0; level < choices_at(*this, factor, chosen); ++level) {
                Candidate candidate = chosen;
                candidate[factor] = level;
                if (becomes_forbidden(*this, factor, candidate)) continue;
                for (std::size_t earlier = 0; earlier <= factor; ++earlier) {
                    if (last_use[earlier] <= factor) candidate[earlier] = 0;
                }
                next[candidate] += count;
            }
        }
        counts = std::move(next);
    }
    return counts.empty() ? 0 : counts.begin()->second;
}

std::vector<std::size_t> changed_factors(const Candidate& candidate) {
    std::vector<std::size_t> changed;
    for (std::size_t factor = 0; factor < candidate.size(); ++factor) {
        if (candidate[factor] != 0) changed.push_back(factor);
    }
    return changed;
}

}  // namespace shmemtune::tune
