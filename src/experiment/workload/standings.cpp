#include "experiment/workload/standings.h"

#include <cmath>
#include <ranges>
#include <set>

#include "stats/quantile.h"

namespace shmemtune::tune::workload {
namespace {

/// Of one shape.
struct LogSpeeds {
    std::vector<double> searched;
    std::vector<double> controlled;
};

/// Of two normal values with a deviation of 1, half differ by less.
constexpr double median_difference = 0.954;

}  // namespace

Standings::Standings(const Record& record, std::int64_t size) : request_(record.request) {
    std::map<Shape, LogSpeeds> logs;
    std::set<Shape> barred;
    for (const Batch& batch : record.batches) {
        for (const Reading& reading : batch.readings | std::views::drop(1)) {
            if (reading.is_fault()) barred.insert(reading.shape);
            if (reading.size != size || reading.fate != Fate::measured ||
                batch.phase == Phase::confirm)
                continue;
            LogSpeeds& own = logs[reading.shape];
            (batch.phase == Phase::control ? own.controlled : own.searched)
                .push_back(std::log(reading.speed));
        }
    }
    std::vector<double> steps;
    std::vector<double> costs;
    for (const auto& [shape, own] : logs) {
        if (own.searched.size() > 1)
            steps.push_back(std::abs(own.searched.back() - own.searched.front()));
        if (!own.searched.empty() && !own.controlled.empty())
            costs.push_back(median_value(own.controlled) - median_value(own.searched));
    }
    if (!steps.empty()) noise_ = median_value(steps) / median_difference;
    if (!costs.empty()) {
        const double cost = std::expm1(median_value(costs));
        policy_cost_ = cost > std::max(request_.threshold, 3 * noise_) ? cost : 0;
    }
    for (auto& [shape, own] : logs) {
        if (barred.contains(shape) || own.searched.empty()) continue;
        speeds_[shape] = std::exp(median_value(own.searched)) *
                         (shape.route == Path::plain ? 1 + policy_cost_.value_or(0) : 1);
        if (shape != yardstick) all_.push_back(shape);
    }
    std::ranges::stable_sort(all_, std::greater(),
                             [&](const Shape& shape) { return speeds_.at(shape); });
}

std::optional<double> Standings::speed(const Shape& shape) const {
    const auto found = speeds_.find(shape);
    return found == speeds_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Shape> Standings::allowed(std::optional<Path> route) const {
    std::vector<Shape> shapes;
    std::ranges::copy_if(all_, std::back_inserter(shapes), [&](const Shape& shape) {
        return request_.allows(shape) && shape.route == route.value_or(shape.route);
    });
    return shapes;
}

std::optional<Shape> Standings::leanest(double share, std::optional<Path> route) const {
    std::vector<Shape> shapes = allowed(route);
    if (shapes.empty()) return std::nullopt;
    const double least = share * speeds_.at(allowed().front());
    std::erase_if(shapes, [&](const Shape& shape) { return speeds_.at(shape) < least; });
    if (shapes.empty()) return std::nullopt;
    return std::ranges::min(shapes, {}, &Shape::ctas);
}

double Standings::tied_share() const {
    return 1 / (1 + std::max(request_.threshold, noise_));
}

}  // namespace shmemtune::tune::workload
