#include "views/curve_groups.h"

#include <map>

#include "support/text.h"

namespace shmemtune {
namespace {

std::vector<Curve> split_by_rows(const Curve& table) {
    Curve blank = table;
    blank.points.clear();
    std::vector<Curve> curves;
    std::map<std::pair<Labels, std::int64_t>, int> rows_seen;
    std::map<std::pair<Labels, int>, std::size_t> places;
    for (const Point& point : table.points) {
        const int repeat = rows_seen[{point.labels, point.size}]++;
        const auto [place, is_new] = places.try_emplace({point.labels, repeat}, curves.size());
        if (is_new) {
            curves.push_back(blank);
            curves.back().labels.insert(point.labels.begin(), point.labels.end());
        }
        curves[place->second].points.push_back(point);
    }
    for (Curve& curve : curves) std::ranges::sort(curve.points, {}, &Point::size);
    return curves;
}

/// DeepEP's links and data types carry different amounts, so they are no rivals.
std::string group_name(const Curve& curve) {
    std::string name = curve.test;
    if (!curve.labels.contains("link")) return name;
    for (const char* key : {"type", "link"}) {
        if (curve.labels.contains(key)) name += " " + label_of(curve, key);
    }
    return name;
}

void number_twins(std::vector<Curve>& curves) {
    std::map<Labels, std::vector<Curve*>> twins;
    for (Curve& curve : curves) twins[curve.labels].push_back(&curve);
    for (const auto& [labels, same] : twins) {
        if (same.size() == 1) continue;
        for (int number = 1; Curve * curve : same)
            curve->labels["table"] = std::to_string(number++);
    }
}

}  // namespace

std::vector<CurveGroup> group_curves(const std::vector<Curve>& curves) {
    std::vector<CurveGroup> groups;
    std::map<std::pair<std::string, std::string>, std::size_t> places;
    for (const Curve& table : curves) {
        for (Curve& curve : split_by_rows(table)) {
            const std::string name = group_name(curve);
            const auto [place, is_new] = places.try_emplace({name, curve.unit}, groups.size());
            if (is_new) groups.push_back({name});
            groups[place->second].curves.push_back(std::move(curve));
        }
    }
    for (CurveGroup& group : groups) number_twins(group.curves);
    return groups;
}

std::string label_of(const Curve& curve, std::string_view key) {
    const auto label = curve.labels.find(key);
    return label == curve.labels.end() ? "" : label->second;
}

Labels common_labels(const std::vector<Curve>& curves) {
    Labels common = curves.empty() ? Labels() : curves.front().labels;
    for (const Curve& curve : curves) {
        std::erase_if(common, [&](const auto& label) { return !includes(curve.labels, label); });
    }
    return common;
}

std::string labels_text(const Labels& labels, const Labels& left_out) {
    std::vector<std::string> parts;
    for (const auto& [key, value] : labels) {
        if (!left_out.contains(key)) parts.push_back(key + "=" + value);
    }
    return join(parts, " ");
}

const Point& headline_point(const Curve& curve) {
    return curve.higher_is_better ? *std::ranges::max_element(curve.points, {}, &Point::value)
                                  : curve.points.front();
}

bool is_better(const Curve& a, const Curve& b) {
    const Point& first = headline_point(a);
    const Point& second = headline_point(b);
    if (a.higher_is_better) return first.value > second.value;
    return std::pair(first.size, first.value) < std::pair(second.size, second.value);
}

}  // namespace shmemtune
