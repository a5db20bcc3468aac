#pragma once

#include "cli/output.h"
#include "measure/package/assessment.h"

namespace shmemtune {

/// Writes all that follows from the plan and the raw output: snapshots, results and the report.
void write_derived_files(const Package& package, const Assessment& assessment);

ExitStatus print_package(std::string_view command, const Package& package,
                         const Assessment& assessment, const Output& output);

}  // namespace shmemtune
