#include "experiment/search/cost_model.h"

#include <numeric>

#include "stats/quantile.h"

namespace shmemtune::tune {
namespace {

constexpr std::size_t most_readings = 128;
// A fit is surer of itself than it should be.
constexpr double boldness = 1.2;

// Work is counted in multiplications, never timed, so that a seed repeats its search.
constexpr double work_of_fitting = 3e6;
constexpr double work_of_choosing = 6e6;
constexpr double work_of_a_factor = 3;

/// A slow launch among several is pulled in, since disturbances only ever slow one.
Reading reading_of(const Tally& tally, double noise) {
    std::vector<double> costs = tally.log_costs;
    const double ceiling = quantile_of(costs, 0.5) + 3 * noise;
    for (double& cost : costs) cost = std::min(cost, ceiling);
    const auto launches = static_cast<double>(costs.size());
    Reading reading{tally.place, std::reduce(costs.begin(), costs.end()) / launches, launches, 0,
                    tally.is_barred};
    for (const double cost : costs) reading.scatter += std::pow(cost - reading.log_cost, 2);
    return reading;
}

/// The best half of the room, the latest few, and the rest spread over all the others.
std::vector<std::size_t> worth_fitting(const std::vector<Tally>& tallies) {
    std::vector<std::pair<double, std::size_t>> ranked;
    constexpr std::size_t latest = 16;
    for (std::size_t i = 0; i < tallies.size(); ++i) {
        const std::vector<double>& costs = tallies[i].log_costs;
        if (costs.empty()) continue;
        const bool stays = i == 0 || i + latest >= tallies.size();
        ranked.emplace_back(stays ? -HUGE_VAL : quantile_of(costs, 0.5), i);
    }
    std::ranges::sort(ranked);
    const std::size_t room = std::min(ranked.size(), most_readings);
    const std::size_t best = std::min(ranked.size(), most_readings / 2 + latest);
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < room; ++i) {
        const std::size_t rank =
            i < best ? i : best + (i - best) * (ranked.size() - best) / (room - best);
        chosen.push_back(ranked[rank].second);
    }
    return chosen;
}

/// The mean of max(0, x), for x normal.
double expected_excess(double mean, double deviation) {
    if (deviation < 1e-9) return std::max(mean, 0.0);
    const double z = mean / deviation;
    return mean * std::erfc(-z / std::numbers::sqrt2) / 2 +
           deviation * std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

}  // namespace

void CostModel::refit(const std::vector<Tally>& tallies, int news, Chance& chance) {
    fitted_ = worth_fitting(tallies);
    const double last_noise = noise();
    readings_.clear();
    for (const std::size_t i : fitted_) readings_.push_back(reading_of(tallies[i], last_noise));

    const auto count = static_cast<double>(readings_.size());
    const auto factors = static_cast<double>(tallies.front().place.size());
    const double work = count * count * (count / 6 + factors * work_of_a_factor / 2) + 5000;
    const int fits = count < 64 ? 8 : 3;
    const int steps =
        std::min(news, 50) * std::clamp(static_cast<int>(work_of_fitting / work / fits), 2, 40);
    std::optional<CostFit> fit = CostFit::of(shape_, readings_);
    fits_.clear();
    while (std::ssize(fits_) < fits) {
        // Metropolis' walk. The proposals already follow the prior.
        for (int step = 0; step < steps || !fit; ++step) {
            auto other = CostFit::of(shape_.varied(chance), readings_);
            if (!other) continue;
            if (fit && std::log(chance.uniform()) > other->log_likelihood() - fit->log_likelihood())
                continue;
            fit = std::move(other);
            shape_ = fit->shape();
        }
        fits_.push_back(*fit);
    }
}

Belief CostModel::belief(const Place& place) const {
    double sum = 0;
    double squares = 0;
    for (const CostFit& fit : fits_) {
        const Forecast forecast = fit.forecast(place);
        sum += forecast.mean;
        squares += forecast.mean * forecast.mean + forecast.variance;
    }
    const auto count = static_cast<double>(fits_.size());
    return {sum / count, std::sqrt(std::max(squares / count - std::pow(sum / count, 2), 0.0))};
}

double CostModel::noise() const {
    double sum = 0;
    for (const CostFit& fit : fits_) sum += fit.shape().noise();
    return fits_.empty() ? shape_.noise() : sum / static_cast<double>(fits_.size());
}

void CostModel::set_leader(const Place& place) {
    leader_.clear();
    for (const CostFit& fit : fits_) leader_.push_back(fit.forecast(place).mean);
}

double CostModel::promise(const Place& place) const {
    double sum = 0;
    for (std::size_t i = 0; i < fits_.size(); ++i) {
        const Forecast here = fits_[i].forecast(place);
        const double noise = std::pow(fits_[i].shape().noise(), 2);
        // One more launch tells little where the doubt is already below the noise.
        sum += expected_excess(leader_[i] - here.mean, boldness * std::sqrt(here.variance)) *
               (1 - std::sqrt(noise / (noise + here.variance)));
    }
    return sum / static_cast<double>(fits_.size());
}

std::size_t CostModel::affordable_forecasts() const {
    const auto count = static_cast<double>(readings_.size());
    const auto factors = static_cast<double>(readings_.front().place.size());
    const double work = count * (count / 2 + factors * work_of_a_factor) + 500;
    return static_cast<std::size_t>(work_of_choosing / work / static_cast<double>(fits_.size()));
}

}  // namespace shmemtune::tune
