#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/job.h"
#include "model/node.h"
#include "report/document.h"

/// The sentences and sections that several reports share.
namespace shmemtune {

/// " (observed: topo.txt:3, 9; stated: --pes)", or empty where nothing is cited.
std::string cited(const Citations& citations);

std::string number_or(std::optional<std::int64_t> number, const std::string& otherwise = "");

/// The problem and its remedy, as two sentences.
std::string explain(const MissingFact& missing);

/// "8 GPUs, 9 ports, NVSHMEM 3.9.1".
std::string summary_of(const Node& node);

/// Which node the report is about, and whether the job is known to run on it.
std::string scope_of(const Node& node, bool on_target);

/// "needs root", or empty where the finding does not say.
std::string needs_of(const Finding& finding);

/// The fix with its commands and its suspects, as running text.
std::string whole_fix(const Finding& finding);

std::vector<std::string> list_findings(const Findings& findings);

/// Under a heading of their own, if there are any.
void add_findings(Document& document, const Findings& findings);

/// Removes the columns in which no row has anything.
Table without_empty_columns(Table table);

}  // namespace shmemtune
