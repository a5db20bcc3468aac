#pragma once

#include "experiment/paired/paired_run.h"

namespace shmemtune {

/// Reads the metric and the figures of a run's launches, each in the unit first printed for it.
class LaunchReader {
public:
    explicit LaunchReader(const PairedSettings& settings)
        : settings_(settings), is_rate_(settings.figures.size()) {}

    /// Fills in the value, the figures and the matches, or returns why the launch has none.
    std::string read(const ArmOutput& output, ArmLaunch& launched);

    /// The logarithm of how much better the figure became.
    [[nodiscard]] double gain(std::size_t figure, double before, double after) const;

    [[nodiscard]] const std::vector<PrintedUnit>& units() const { return units_; }

private:
    [[nodiscard]] bool maximizes(std::size_t figure) const;
    MetricReading read_figure(const ArmOutput& output, std::size_t figure);

    const PairedSettings& settings_;
    std::vector<bool> is_rate_;  ///< Of each figure.
    std::vector<PrintedUnit> units_;
};

}  // namespace shmemtune
