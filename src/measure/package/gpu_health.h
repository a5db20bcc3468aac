#pragma once

#include "measure/package/assessment.h"

namespace shmemtune {

/// One GPU of a stage, before its first run and after its last.
struct GpuHealth {
    std::string host;
    GpuState before;
    GpuState after;  ///< Empty if the stage did not get to its end.

    /// Why its clocks were held down. None if the driver did not say.
    [[nodiscard]] std::optional<std::vector<std::string>> throttling() const;
};

/// The GPUs that the PEs ran on, or all where the program does not name them.
std::vector<GpuHealth> gpu_health(const StageAssessment& stage);

Findings gpu_findings(const StageAssessment& stage);

std::string field_of(const GpuState& state, const std::string& name);

}  // namespace shmemtune
