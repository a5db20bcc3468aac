#pragma once

#include "cli/command.h"
#include "experiment/paired/paired_run.h"
#include "experiment/tune/budget.h"

/// The flags that both modes of `tune` share. Each function throws UserError.
namespace shmemtune::tune {

/// `--budget 60` counts launches, and `--budget 10m` or `--time 10m` limits the time.
Budget read_budget(const Invocation& invocation);

/// `read_paired_settings` without the budget, which here may be a time: --threshold, --seed,
/// --timeout, and the metric and check of a program.
PairedSettings read_tune_settings(Invocation invocation, PairedSettings settings = {});

}  // namespace shmemtune::tune
