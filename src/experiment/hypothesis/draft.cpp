#include "experiment/hypothesis/draft.h"

#include <cmath>

#include "advice/moves/admission.h"
#include "advice/moves/timeline_clues.h"
#include "measure/profile/ncu_values.h"
#include "measure/profile/profile_store.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::hypothesis {
namespace {

constexpr double least_share_of_floor = 0.1;

const KernelCounters& chosen_kernel(const CounterProfile& profile, const std::string& source,
                                    const std::string& name) {
    const auto time = [](const KernelCounters& kernel) {
        const auto found = kernel.mean.find("gpu__time_duration.sum");
        return found == kernel.mean.end() ? 0 : found->second * kernel.launches;
    };
    const KernelCounters* chosen = nullptr;
    std::vector<std::string> names;
    for (const KernelCounters& kernel : profile.kernels) {
        add_once(names, kernel.name);
        const bool fits = name.empty() ? !contains(kernel.name, "nvshmem")
                                       : kernel.name == name || function_name(kernel.name) == name;
        if (fits && (chosen == nullptr || time(kernel) > time(*chosen))) chosen = &kernel;
    }
    if (chosen != nullptr) return *chosen;
    throw UserError(formatted("{} has no kernel {}; it has {}", source,
                              name.empty() ? "of the program's own" : name,
                              names.empty() ? "none" : list_of(names)));
}

std::string gate_value(const moves::Clue& clue, double value) {
    if (clue.unit == moves::ClueUnit::nanoseconds) return formatted("{:.6g} us", value / 1000);
    return clue.unit == moves::ClueUnit::share ? formatted("{:.6g}%", value * 100)
                                               : formatted("{}", value);
}

void add_gate_evidence(Draft& draft, const moves::Move& move, const moves::Clues& clues,
                       const std::string& source) {
    std::vector<std::string> seen;
    for (const moves::Condition& condition : move.gate) {
        const auto clue = std::ranges::find(clues, condition.clue, &moves::Clue::id);
        if (clue == clues.end() || !clue->value) continue;
        seen.push_back(formatted("{}: {}", clue->label, moves::clue_text(*clue)));
        draft.gates.push_back({{"about", formatted("{}, in the profile", clue->label)},
                               {"observed", gate_value(*clue, *clue->value)},
                               {condition.bound == moves::Bound::at_least ? "at_least" : "at_most",
                                gate_value(*clue, condition.threshold)}});
    }
    if (!seen.empty())
        draft.values["hypothesis.evidence"] = formatted("{} ({})", join(seen, "; "), source);
}

/// The term that the move leaves, if one accounts for `left_ns`. Coalescing leaves a part of
/// DRAM's.
const moves::FloorTerm* term_left(const moves::Floor& floor, const moves::Move& move,
                                  double left_ns) {
    const auto same = std::ranges::find_if(floor.terms, [&](const moves::FloorTerm& term) {
        return std::abs(term.ns - left_ns) <= 0.001 * left_ns;
    });
    if (same != floor.terms.end()) return &*same;
    for (const moves::FloorTerm& term : floor.terms) {
        if (move.gain_bound == "room-if-coalesced" && term.demand.resource == "DRAM") return &term;
    }
    return nullptr;
}

/// The share of the time that the move saves at most, which is 1 where nothing bounds it.
double add_gain_bound(Draft& draft, const moves::Admission& admission, const moves::Move& move) {
    const auto own = std::ranges::find(admission.admitted, &move, &moves::Admitted::move);
    const double gain = own == admission.admitted.end() ? 1 : own->most_gain.value_or(1);
    if (gain < 1) {
        draft.hints["hypothesis.predicted_gain"] =
            formatted("The profile allows {:.3g}x at most.", 1 / (1 - gain));
    }
    return gain;
}

void add_floor(Draft& draft, const moves::KernelAssessment& assessed, const moves::Move& move) {
    if (!assessed.measured_ns) return;
    draft.values["floor.time"] = formatted("{:.6g} us", *assessed.measured_ns / 1000);
    draft.hints["floor.time"] = "This is one launch under the profiler.";
    const double gain = add_gain_bound(draft, assessed.moves, move);
    const double left_ns = *assessed.measured_ns * (1 - gain);
    const moves::FloorTerm* left = gain < 1 ? term_left(assessed.floor, move, left_ns) : nullptr;
    if (gain < 1 && left == nullptr) {
        draft.values["floor.span"] = formatted("{:.6g} us", left_ns / 1000);
        draft.hints["floor.span"] = "This is the time of the work that the move leaves.";
    }
    for (const moves::FloorTerm& term : assessed.floor.terms) {
        if (!term.demand.capacity) continue;
        if (&term != left && term.ns < least_share_of_floor * assessed.floor.ns) continue;
        // The counters include the waste that the move is to cut, so B's other demands stay open.
        const double capacity = term.demand.capacity->value;
        Draft::Values& demand = draft.demands.emplace_back(Draft::Values{
            {"resource", formatted("{} ({})", term.demand.resource, term.demand.unit)},
            {"amount", formatted("{:.6g}", term.demand.amount)},
            {"capacity", formatted("{:.6g}", capacity)}});
        if (&term == left) demand["after"] = formatted("{:.6g}", left_ns * capacity / 1e9);
    }
}

/// B may well be another instance of a template, so the arguments are kept only to tell apart
/// instances that the profile holds.
std::string mediator_kernel(const CounterProfile& profile, const KernelCounters& kernel) {
    const std::string function = function_name(kernel.name);
    const bool has_sibling = std::ranges::any_of(profile.kernels, [&](const KernelCounters& other) {
        return other.name != kernel.name && function_name(other.name) == function;
    });
    return has_sibling ? kernel.name : function;
}

}  // namespace

void add_move(Draft& draft, const moves::Move& move) {
    const std::string architectures = moves::architecture_text(move);
    draft.values.insert(
        {{"hypothesis.move", formatted("{} ({}; {})", move.move, move.id, move.source)},
         {"hypothesis.gate", moves::gate_text(move)},
         {"hypothesis.runtime_gate", architectures},
         {"hypothesis.lose_condition", std::string(move.lose_condition)},
         {"hypothesis.shifted_cost", std::string(move.shifted_cost)},
         {"hypothesis.falsifier", std::string(move.falsifier)},
         {"hypothesis.contracts", std::string(move.contracts)},
         {"mediator.direction", std::string(name_of(move.mediator.direction))}});
    const bool is_counted = move.mediator.by == moves::MeasuredBy::counter;
    if (is_counted) draft.values["mediator.counter"] = move.mediator.metric;
    draft.hints[is_counted ? "mediator.counter" : "mediator.output"] =
        formatted("For this move: {}.", move.mediator.meaning);
    const auto [oldest, newest] = move.architectures;
    if (oldest == 0 && newest == 0) return;
    draft.gates.push_back(
        {{"architecture", oldest == 0   ? formatted("sm_{} or older", newest)
                          : newest == 0 ? formatted("sm_{} or newer", oldest)
                                        : formatted("sm_{} to sm_{}", oldest, newest)}});
}

void add_profile(Draft& draft, const CounterProfile& profile, const std::string& source,
                 const std::string& kernel_name, const moves::Move* move) {
    const KernelCounters& kernel = chosen_kernel(profile, source, kernel_name);
    if (!kernel.uncounted.empty()) {
        throw UserError(formatted("{} has no counters of {}: {}; profile again with --skip", source,
                                  kernel.name, kernel.uncounted));
    }
    const moves::GpuLimits gpu =
        moves::gpu_limits(profile.gpu_name, profile.architecture, profile.device);
    // A run leaves NVSHMEM's own kernels out, and notes the library instead. Whoever picks one
    // of NVSHMEM's moves states it too.
    const bool is_noted =
        (is_profile_run(source) && load_profile_run(source).uses_nvshmem) ||
        (move != nullptr && std::ranges::count(move->gate, "nvshmem", &moves::Condition::clue) > 0);
    const moves::KernelAssessment assessed = moves::assess_kernel(
        kernel, gpu, is_noted ? std::optional(true) : moves::shows_nvshmem(profile),
        moves::shows_llm(profile));
    const auto& admitted = assessed.moves.admitted;
    if (move == nullptr && admitted.empty()) {
        throw UserError(formatted("the evidence in {} admits no move for {}; name one with --move",
                                  source, kernel.name));
    }
    if (move == nullptr) move = admitted.front().move;
    add_move(draft, *move);
    add_gate_evidence(draft, *move, assessed.clues, source);
    add_floor(draft, assessed, *move);
    draft.values["hypothesis.segment"] = formatted("the kernel {}", kernel.name);
    draft.values["mediator.kernel"] = mediator_kernel(profile, kernel);
    draft.values["floor.gpu"] = profile.gpu_name;
    if (profile.architecture > 0 && !profile.gpu_name.empty())
        draft.values["decision.environment"] =
            formatted("{}, sm_{}", profile.gpu_name, profile.architecture);
    if (const auto counted = kernel.mean.find(move->mediator.metric); counted != kernel.mean.end())
        draft.hints["mediator.least_change"] =
            formatted("In the profile it was {:.6g}.", counted->second);
}

void add_timeline(Draft& draft, const timeline::Analysis& analysis, const std::string& source,
                  const moves::Move& move) {
    add_move(draft, move);
    add_gate_evidence(draft, move, moves::timeline_clues(analysis), source);
    add_gain_bound(draft, moves::admit_timeline(analysis), move);
    if (const auto& course = analysis.focused().course) {
        draft.values["hypothesis.segment"] = "the span of the timeline";
        draft.values["floor.time"] =
            formatted("{:.6g} us", static_cast<double>(course->window.length()) / 1000);
        draft.hints["floor.time"] = "This is the span under the profiler.";
    }
}

}  // namespace shmemtune::hypothesis
