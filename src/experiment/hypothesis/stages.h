#pragma once

#include "experiment/hypothesis/lab.h"

/// Each stage writes what it sees into the trial, and objects if that settles the decision.
namespace shmemtune::hypothesis {

/// The gates that are told from the file alone. A plan checks these too.
Objection check_stated_gates(Trial& trial);
/// Those that need no build.
Objection check_early_gates(Lab& lab);
/// Those that need a launch. `of_a` is one that has been made.
Objection check_late_gates(Lab& lab, const ArmOutput& of_a);
Objection check_lose_conditions(Lab& lab, const ArmOutput& of_b);

/// What the built programs show before they run.
Objection look_at_programs(Lab& lab);

Objection time_a_and_b(Lab& lab);
Objection measure_mediator(Lab& lab);
Objection undo_move(Lab& lab);
Objection try_workloads(Lab& lab);

/// A launch of A or of B failed. `where` is such as " on the workload 'small'", or empty.
Ruling rule_on_failure(Trial& trial, bool is_of_a, FailureKind kind, const std::string& failure,
                       const std::string& log, const std::string& where = "");

/// For a watcher of pairs. An A that has worked may fail now and then; B may never.
bool cannot_go_on(const PairedResult& runs);
/// To launches that failed, or whose figures cannot be set against each other.
Objection object_to_launches(Trial& trial, const PairedResult& runs, const std::string& where);

/// What qualifies a trial that has its ruling and its levels.
Findings caveats_of(const Trial& trial);

/// Fills in the ruling, the levels and the findings.
void conclude(Trial& trial, const Objection& objection);

}  // namespace shmemtune::hypothesis
