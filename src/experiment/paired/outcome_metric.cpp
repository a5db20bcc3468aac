#include "experiment/paired/outcome_metric.h"

#include <re2/re2.h>

#include <charconv>
#include <cmath>

#include "stats/quantile.h"
#include "support/error.h"
#include "support/format.h"

namespace shmemtune {
namespace {

std::optional<double> positive_number(std::string_view text) {
    text = trim(text, " \t\r+");
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool is_whole = error == std::errc() && end == text.data() + text.size();
    return is_whole && std::isfinite(value) && value > 0 ? std::optional(value) : std::nullopt;
}

/// `rest` is what follows the number on its line. A word with a number after it is a label.
void check_direction(std::string_view rest, bool maximize) {
    const auto following = words(rest, " \t\r");
    if (following.empty()) return;
    const std::string_view unit = trim(following[0], ",;.)");
    if (unit == following[0] && following.size() > 1 && leading_number(following[1])) return;
    if (!maximize && (unit.ends_with("/s") || is_one_of(unit, {"Gbps", "GFLOPS", "TFLOPS"})))
        throw UserError(formatted("--metric reads a rate, in {}; add --maximize", unit));
    if (maximize && is_one_of(unit, {"ns", "us", "µs", "ms", "s", "usec", "seconds"}))
        throw UserError(formatted("--metric reads a time, in {}; leave out --maximize", unit));
}

double reduced(std::vector<double> values, Reduction reduction, bool maximize) {
    if (reduction == Reduction::median) return median_value(std::move(values));
    // Both other reductions look at the bad end, which for a rate is the low one.
    const double sign = maximize ? -1 : 1;
    for (double& value : values) value *= sign;
    return sign * quantile_of(std::move(values), reduction == Reduction::p99 ? 0.99 : 1);
}

}  // namespace

OutcomeMetric::OutcomeMetric(const std::string& pattern, Reduction reduction, bool maximize)
    : pattern_(std::make_shared<const RE2>(pattern, RE2::Quiet)),
      reduction_(reduction),
      maximize_(maximize) {
    if (!pattern_->ok())
        throw UserError(formatted("--metric '{}' is no pattern: {}", pattern, pattern_->error()));
    if (pattern_->NumberOfCapturingGroups() == 0) {
        throw UserError(formatted(
            "--metric '{}' needs brackets around the number, as in 'time ([0-9.]+)'", pattern));
    }
}

MetricReading OutcomeMetric::read(const ArmOutput& output) const {
    if (!pattern_) return {output.seconds};
    std::vector<double> values;
    for (const std::string_view line : words(output.text, "\n")) {
        std::array<re2::StringPiece, 2> groups;
        for (std::size_t from = 0;
             from < line.size() &&
             pattern_->Match({line.data(), line.size()}, from, line.size(), RE2::UNANCHORED,
                             groups.data(), groups.size());) {
            from = std::max<std::size_t>(from + 1, groups[0].end() - line.data());
            if (groups[1].empty()) continue;
            const std::string_view number(groups[1].data(), groups[1].size());
            const auto value = positive_number(number);
            if (!value)
                return {.problem = formatted("printed '{:.40}' for --metric, which is not a "
                                             "positive number",
                                             number)};
            check_direction(line.substr(groups[1].end() - line.data()), maximize_);
            values.push_back(*value);
        }
    }
    if (values.empty()) return {.problem = "printed no line that --metric matches"};
    return {reduced(std::move(values), reduction_, maximize_)};
}

std::optional<std::string> OutcomeMetric::pattern() const {
    return pattern_ ? std::optional(pattern_->pattern()) : std::nullopt;
}

}  // namespace shmemtune
