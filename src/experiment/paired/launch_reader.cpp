#include "experiment/paired/launch_reader.h"

#include "support/format.h"

namespace shmemtune {

std::string LaunchReader::read(const ArmOutput& output, ArmLaunch& launched) {
    std::vector<double> values;
    for (std::size_t i = 0; i <= settings_.figures.size(); ++i) {
        const MetricReading reading =
            i == 0 ? settings_.metric.read(output) : read_figure(output, i - 1);
        if (!reading.value) return reading.problem;
        if (units_.size() == i) units_.push_back(reading.unit);
        const auto factor = reading.unit.factor_to(units_[i]);
        if (!factor) {
            return formatted("printed a figure in '{}', and another launch in '{}'",
                             reading.unit.name, units_[i].name);
        }
        values.push_back(*reading.value * *factor);
        launched.matches.push_back(reading.matches);
    }
    launched.value = values.front();
    launched.figures.assign(values.begin() + 1, values.end());
    return "";
}

double LaunchReader::gain(std::size_t figure, double before, double after) const {
    const double change = log_change(before, after);
    return maximizes(figure) ? change : -change;
}

bool LaunchReader::maximizes(std::size_t figure) const {
    return settings_.figures[figure].maximize.value_or(is_rate_[figure]);
}

MetricReading LaunchReader::read_figure(const ArmOutput& output, std::size_t figure) {
    const PrintedNumbers printed = settings_.figures[figure].pattern.numbers_in(output.text);
    if (printed.values.empty()) return {.problem = printed.problem};
    if (!printed.context.rate.empty()) is_rate_[figure] = true;
    return {reduced(printed.values, settings_.metric.reduction(), maximizes(figure)), "",
            printed.context.unit, printed.values.size()};
}

}  // namespace shmemtune
