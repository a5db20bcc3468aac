#pragma once

#include "experiment/workload/record.h"
#include "measure/store/journal.h"

/// A record as facts of a journal, which only grows. It needs none of the logs.
namespace shmemtune::tune::workload {

/// None if the run ended before its request was stored. Throws InputError if it is damaged.
std::optional<Record> load_record(const Journal& journal);

/// Adds what the journal lacks.
void save_record(const Record& record, Journal& journal);

}  // namespace shmemtune::tune::workload
