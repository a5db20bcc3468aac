#pragma once

#include "advice/lint/file_analysis.h"
#include "report/document.h"
#include "views/json.h"

namespace shmemtune {

Document analyze_document(std::span<const FileAnalysis> files,
                          std::span<const LintFinding> findings);

Json analyze_json(std::span<const FileAnalysis> files, std::span<const LintFinding> findings);

/// The facts of the argument at this position, if the call has one.
const ValueFacts* operand_at(const Event& event, std::optional<std::size_t> position);

}  // namespace shmemtune
