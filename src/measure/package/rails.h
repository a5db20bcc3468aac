#pragma once

#include "measure/package/assessment.h"

/// The rails of two nodes, judged against each other.
namespace shmemtune {

inline constexpr std::string_view rails_stage = "rails";
inline constexpr auto all_rails_run = "together";

std::string rail_run(std::size_t rail);

/// A rail's run counts only if its data went through the NICs.
Verdict check_rail_route(const std::string& step_path, const BenchmarkOutput& output);

std::vector<RailResult> assess_rails(const Package& package, const StageAssessment& stage);

Findings rail_findings(const std::vector<RailResult>& rails);

}  // namespace shmemtune
