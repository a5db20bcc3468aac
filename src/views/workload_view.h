#pragma once

#include "experiment/tune/budget.h"
#include "experiment/workload/outcome.h"
#include "report/document.h"
#include "views/json.h"

namespace shmemtune::tune::workload {

struct Report {
    const Record& record;
    Outcome outcome;
    Findings findings;
    std::string folder;
};

Document report_document(const Report& report);
Json report_json(const Report& report);

/// For --dry-run.
Document plan_document(const Request& request, const Budget& budget);
Json plan_json(const Request& request, const Budget& budget);

/// Name to value, all as text.
Json shape_values(const Shape& shape);

/// CUDA that moves one message as the benchmark did.
std::vector<std::string> kernel_lines(Call call, std::int64_t size, const Shape& shape);

/// Where TMA wins, in a sentence or two. Empty if the routes were not compared.
std::string describe_crossover(const std::vector<SizeOutcome>& sizes);

}  // namespace shmemtune::tune::workload
