#include "measure/results/samples.h"

#include <cmath>
#include <tuple>

#include "measure/results/benchmark_output.h"

namespace shmemtune {
namespace results {

void summarise_samples(Point& point) {
    if (point.samples.empty()) return;
    const auto count = static_cast<double>(point.samples.size());
    const auto [least, most] = std::ranges::minmax(point.samples);
    double excess = 0;
    for (const double sample : point.samples) excess += (sample - least) / count;
    point.value = least + excess;
    point.repetitions = static_cast<int>(point.samples.size());
    point.min = least;
    point.max = most;
    double squares = 0;
    for (const double sample : point.samples) squares += std::pow(sample - point.value, 2);
    point.stddev = count > 1 ? std::optional(std::sqrt(squares / (count - 1))) : std::nullopt;
}

}  // namespace results

namespace {

/// Finds the place of each item of a run. Equal keys in one run are matched by their order.
template <typename Key>
class Places {
public:
    void start_run() { seen_.clear(); }
    std::size_t place_of(const Key& key) {
        return places_.try_emplace({key, seen_[key]++}, places_.size()).first->second;
    }

private:
    std::map<Key, int> seen_;
    std::map<std::pair<Key, int>, std::size_t> places_;
};

Curve merge_curve(const std::vector<const Curve*>& repetitions) {
    Curve merged = *repetitions.front();
    merged.points.clear();
    Places<std::pair<std::int64_t, Labels>> places;
    for (const Curve* curve : repetitions) {
        places.start_run();
        for (const Point& point : curve->points) {
            const std::size_t place = places.place_of({point.size, point.labels});
            if (place == merged.points.size()) {
                merged.points.push_back({.size = point.size, .labels = point.labels});
            }
            merged.points[place].samples.push_back(point.value);
        }
    }
    std::ranges::for_each(merged.points, results::summarise_samples);
    std::ranges::stable_sort(merged.points, {}, &Point::size);
    return merged;
}

}  // namespace

std::vector<Curve> merge_repetitions(const std::vector<std::vector<Curve>>& runs) {
    if (runs.size() == 1) return runs.front();
    Places<std::tuple<std::string, std::string, Labels>> places;
    std::vector<std::vector<const Curve*>> matches;
    for (const std::vector<Curve>& run : runs) {
        places.start_run();
        for (const Curve& curve : run) {
            const std::size_t place = places.place_of({curve.test, curve.unit, curve.labels});
            if (place == matches.size()) matches.emplace_back();
            matches[place].push_back(&curve);
        }
    }
    std::vector<Curve> merged;
    merged.reserve(matches.size());
    for (const auto& repetitions : matches) merged.push_back(merge_curve(repetitions));
    return merged;
}

}  // namespace shmemtune
