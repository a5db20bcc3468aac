#include "experiment/compare/table_variants.h"

#include <array>
#include <set>

#include "support/add_once.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::compare {
namespace {

/// Lower for a name that is likelier the baseline's.
int baseline_rank(std::string_view name) {
    const std::string folded = lower(name);
    const auto parts = words(folded, " =_-+,()#");
    const auto has = [&](std::string_view list) {
        return std::ranges::any_of(
            parts, [&](std::string_view word) { return includes(words(list), word); });
    };
    if (has("old before base baseline main master ref reference control orig original prev "
            "previous unpatched stock"))
        return parts.size() == 1 ? 0 : 1;
    if (has("new after patched candidate pr proposed optimized optimised")) return 4;
    return has("off no without w/o disable disabled false 0 default") ? 2 : 3;
}

using Halves = std::array<std::string, 2>;

std::vector<Halves> ways_to_halve(std::string_view name, std::string_view borders) {
    constexpr std::string_view padding = " ,;/+|_-()";
    constexpr std::size_t most_ways = 8;
    std::vector<Halves> ways;
    for (std::size_t at = 0; at < name.size() && ways.size() < most_ways; ++at) {
        const Halves halves{std::string(trim(name.substr(0, at), padding)),
                            std::string(trim(name.substr(at), padding))};
        if (contains(borders, name.substr(at, 1)) && !halves[0].empty() && !halves[1].empty() &&
            !includes(ways, halves))
            ways.push_back(halves);
    }
    return ways;
}

/// Adds a way for each further name, so that they all differ and neither half has a third level.
bool choose_halves(const std::vector<std::vector<Halves>>& ways, std::vector<Halves>& chosen) {
    if (chosen.size() == ways.size()) return true;
    for (const Halves& way : ways[chosen.size()]) {
        if (includes(chosen, way)) continue;
        chosen.push_back(way);
        std::array<std::set<std::string>, 2> levels;
        for (const Halves& halves : chosen) {
            for (const int half : {0, 1}) levels.at(half).insert(halves.at(half));
        }
        if (levels[0].size() <= 2 && levels[1].size() <= 2 && choose_halves(ways, chosen))
            return true;
        chosen.pop_back();
    }
    return false;
}

/// Of "base", "base+X", "base+Y" and "base+X+Y", in any order. Otherwise empty.
std::vector<Halves> halves_of_additions(const std::vector<Side>& sides) {
    std::vector<std::set<std::string>> parts(sides.size());
    std::map<std::string, int> counts;
    for (std::size_t i = 0; i < sides.size(); ++i) {
        for (const std::string_view part : words(sides[i].name, "+")) parts[i].emplace(trim(part));
        for (const std::string& part : parts[i]) ++counts[part];
    }
    std::vector<std::string> added;
    for (const auto& [part, count] : counts) {
        if (count == 2) added.push_back(part);
    }
    if (added.size() != 2 || counts.size() != 3) return {};
    std::vector<Halves> halves;
    for (const auto& own : parts) {
        const auto level = [&](const std::string& part) {
            return own.contains(part) ? part : formatted("no {}", part);
        };
        halves.push_back({level(added[0]), level(added[1])});
    }
    return std::set(halves.begin(), halves.end()).size() == sides.size() ? halves
                                                                         : std::vector<Halves>();
}

void find_two_by_two(Variants& variants) {
    if (variants.sides.size() != 4) return;
    std::vector<Halves> chosen = halves_of_additions(variants.sides);
    for (const std::string_view borders : {",;|(", "+/", " ", "_-"}) {
        if (!chosen.empty()) break;
        std::vector<std::vector<Halves>> ways;
        for (const Side& side : variants.sides) ways.push_back(ways_to_halve(side.name, borders));
        choose_halves(ways, chosen);
    }
    if (chosen.empty()) return;
    variants.factors.resize(2);
    for (const int half : {0, 1}) {
        auto& levels = variants.factors[half].levels;
        for (const Halves& halves : chosen) {
            add_once(levels, halves.at(half));
        }
        if (baseline_rank(levels[1]) < baseline_rank(levels[0])) std::swap(levels[0], levels[1]);
    }
    std::vector<Side> ordered(4);
    for (std::size_t i = 0; i < ordered.size(); ++i) {
        ordered[(chosen[i][0] == variants.factors[0].levels[1] ? 2 : 0) +
                (chosen[i][1] == variants.factors[1].levels[1] ? 1 : 0)] =
            std::move(variants.sides[i]);
    }
    variants.sides = std::move(ordered);
}

}  // namespace

void arrange_by_names(Variants& variants) {
    find_two_by_two(variants);
    if (!variants.factors.empty()) return;
    auto& sides = variants.sides;
    const auto baseline = std::ranges::min_element(
        sides, {}, [](const Side& side) { return baseline_rank(side.name); });
    std::rotate(sides.begin(), baseline, baseline + 1);
}

}  // namespace shmemtune::compare
