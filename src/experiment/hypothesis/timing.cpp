#include "experiment/hypothesis/stages.h"
#include "experiment/paired/blind_spots.h"
#include "experiment/paired/speedup_text.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::hypothesis {
namespace {

constexpr int pairs_for_noise = 10;

std::string change_text(const PairedVerdict& judged) {
    return judged.speedup ? describe_speedup(*judged.speedup) : "untimed";
}

RunCheck check_no_loss(const ContrastResult& seen, double threshold, const std::string& text,
                       const std::string& log) {
    if (is_loss(seen.judged, threshold)) return {CheckStatus::failed, text, log};
    if (rules_out_loss(seen.judged, threshold)) return {CheckStatus::passed, text, log};
    if (!seen.judged.speedup || !seen.judged.speedup->low) return {.detail = seen.cut_short};
    return {CheckStatus::not_run,
            formatted("{}; a loss of up to {:.3g}% is not ruled out", text,
                      (1 / *seen.judged.speedup->low - 1) * 100),
            log};
}

Objection object_to_doubt(const Trial& trial, const SideResult& side, double threshold) {
    if (side.check.passed() ||
        !loss_stays_open(side.judged, threshold, trial.judged().speedup->estimate))
        return std::nullopt;
    return Ruling{ChangeDecision::gather_evidence, "experiment-regression-unsettled",
                  formatted("B is {}, but whether it loses on '{}' is open: {}",
                            change_text(trial.judged()), side.name, side.check.detail),
                  "Allow more launches, with `--pairs` or `--budget`.", side.check.log};
}

void note_guards_and_noise(Trial& trial) {
    const PairedResult& runs = *trial.timing;
    const PairedSettings& settings = trial.request.paired;
    for (const ContrastResult& seen : runs.contrasts) {
        const auto figure = seen.contrast.figure;
        if (figure && seen.judged.pairs > 0) {
            const std::string text =
                formatted("it went from {} to {}", runs.median_text(Trial::arm_a, figure),
                          runs.median_text(Trial::arm_b, figure));
            trial.guards[*figure].check =
                check_no_loss(seen, settings.threshold_of(figure), text, "");
            trial.guards[*figure].judged = seen.judged;
        } else if (!figure && trial.request.measures_noise &&
                   seen.contrast.candidate + 1 == runs.arms.size()) {
            trial.against_itself = seen.judged;
            trial.noise = launch_noise(seen.gains, settings.threshold);
        }
    }
}

Objection object_to_spikes(const Trial& trial) {
    const auto spikes =
        one_sided_spikes(*trial.timing, {Trial::arm_a, Trial::arm_b}, trial.request.paired.metric);
    if (!spikes || !spikes->outweigh_gain) return std::nullopt;
    return Ruling{
        ChangeDecision::gather_evidence, "experiment-spikes",
        formatted("in most launches B is {}, but {}", change_text(trial.judged()), spikes->text),
        "Find what stalls them. If it is the machine, more `--pairs` will show it in A too.",
        spikes->log};
}

std::string way_to_settle(const Trial& trial) {
    const std::string& cut_short = trial.timing->contrasts.front().cut_short;
    if (!cut_short.empty()) return sentence(cut_short) + " Allow more.";
    if (!trial.noise)
        return "`--aa` tells how many `--pairs` this noise needs; more work in a launch lowers it.";
    return sentence(describe_noise(*trial.noise, trial.request.paired.threshold)) +
           " Give that many `--pairs`, or lower the noise with more work in a launch.";
}

Objection object_to_gain(Trial& trial) {
    const ContrastResult& seen = trial.timing->contrasts.front();
    const PairedSettings& settings = trial.request.paired;
    const std::string threshold = formatted("{:g}%", settings.threshold * 100);
    const std::string change = change_text(seen.judged);
    if (is_gain(seen.judged, settings.threshold)) return object_to_spikes(trial);
    if (trial.sameness && !is_loss(seen.judged, settings.threshold)) {
        trial.is_comparable = false;
        Ruling ruling = *trial.sameness;
        ruling.reason = formatted("B may be A again: {}. It is {}", ruling.reason, change);
        return ruling;
    }
    if (seen.judged.verdict == ChangeVerdict::worse) {
        trial.faults_b = is_loss(seen.judged, settings.threshold);
        return Ruling{ChangeDecision::revert, "experiment-slower", "B is " + change,
                      "Stay with A."};
    }
    if (seen.judged.verdict == ChangeVerdict::equivalent) {
        return Ruling{ChangeDecision::revert, "experiment-no-gain",
                      formatted("B is {}, within {} of no change", change, threshold),
                      settings.metric.pattern()
                          ? "Stay with A."
                          : "Stay with A. If start-up hides the work, time that with `--metric`."};
    }
    return Ruling{ChangeDecision::gather_evidence, "experiment-inconclusive",
                  formatted("after {} B is {}, which does not settle a gain of {}",
                            count_of(seen.judged.pairs, "pair"), change, threshold),
                  way_to_settle(trial)};
}

Ruling rule_on_noise(const Trial& trial) {
    const ContrastResult& seen = trial.timing->contrasts.front();
    const ChangeVerdict verdict = seen.judged.verdict;
    if (!trial.noise || !seen.judged.speedup->low) {
        return {ChangeDecision::gather_evidence, "experiment-inconclusive",
                formatted("{} cannot show the noise", count_of(seen.judged.pairs, "pair")),
                sentence(seen.cut_short) + " Allow more."};
    }
    if (verdict == ChangeVerdict::better || verdict == ChangeVerdict::worse) {
        return {ChangeDecision::gather_evidence, "experiment-false-alarm",
                formatted("a false alarm: against itself, A is {}", change_text(seen.judged)),
                "Chance does that once in twenty runs. If it recurs, distrust this set-up."};
    }
    return {ChangeDecision::gather_evidence, "",
            "no false alarm; " + describe_noise(*trial.noise, trial.request.paired.threshold)};
}

Objection try_workload(Lab& lab, const Workload& workload, SideResult& side) {
    const std::string where = formatted(" on the workload '{}'", workload.name);
    std::vector<Arm> arms{lab.a, lab.b};
    if (!workload.command_of_a.empty()) {
        arms[Trial::arm_a].command = workload.command_of_a;
        arms[Trial::arm_b].command = workload.command_of_b;
    }
    for (Arm& arm : arms) arm = varied(arm, " on " + workload.name, workload.extras);
    PairedSettings settings = lab.request.paired;
    settings.metric = workload.metric.value_or(settings.metric);
    settings.figures.clear();
    const bool must_gain = workload.level == Level::macro;
    const PairedResult runs =
        lab.run_pairs(arms, {{Trial::arm_a, Trial::arm_b, {}, !must_gain}}, settings, cannot_go_on);
    if (const Objection objection = object_to_launches(lab.trial, runs, where)) {
        side.check = {lab.trial.faults_b ? CheckStatus::failed : CheckStatus::not_run,
                      objection->reason, objection->log};
        return objection;
    }
    const ContrastResult& seen = runs.contrasts.front();
    side.judged = seen.judged;
    side.check = check_no_loss(seen, settings.threshold, "B is " + change_text(seen.judged), "");
    const std::string contrast =
        formatted("B is {}, but{} it is {}", change_text(lab.trial.judged()), where,
                  change_text(seen.judged));
    if (side.check.failed()) {
        lab.trial.faults_b = true;
        return Ruling{must_gain ? ChangeDecision::revert : ChangeDecision::revise,
                      "experiment-workload-regressed", contrast,
                      must_gain ? "It loses end to end; stay with A."
                                : "Confine the move to the cases that it helps."};
    }
    if (!must_gain || seen.judged.verdict == ChangeVerdict::better)
        return object_to_doubt(lab.trial, side, settings.threshold);
    const bool is_flat = seen.judged.verdict == ChangeVerdict::equivalent;
    side.check.status = is_flat ? CheckStatus::failed : CheckStatus::not_run;
    return Ruling{is_flat ? ChangeDecision::revise : ChangeDecision::gather_evidence,
                  "experiment-no-macro-gain", contrast,
                  is_flat ? "The segment is off the critical path, or too small a part of it."
                          : "Allow more launches, with `--pairs` or `--budget`."};
}

}  // namespace

Objection time_a_and_b(Lab& lab) {
    Trial& trial = lab.trial;
    PairedSettings settings = lab.request.paired;
    std::vector<Arm> arms{lab.a};
    std::vector<Contrast> contrasts;
    if (lab.request.has_b()) {
        arms.push_back(lab.b);
        contrasts.push_back(
            {.baseline = Trial::arm_a, .candidate = Trial::arm_b, .seeks_whole_gain = true});
        for (std::size_t i = 0; i < settings.figures.size(); ++i)
            contrasts.push_back({Trial::arm_a, Trial::arm_b, i, true});
    } else if (!settings.pairs) {
        settings.pairs = pairs_for_noise;
    }
    if (lab.request.measures_noise) {
        contrasts.push_back({Trial::arm_a, arms.size()});
        arms.push_back(varied(lab.a, " again"));
    }
    trial.timing = lab.run_pairs(arms, contrasts, settings, [&](const PairedResult& so_far) {
        trial.timing = so_far;
        const PairedVerdict& main = so_far.contrasts.front().judged;
        const auto breaks_guard = [&](const ContrastResult& seen) {
            return seen.contrast.figure &&
                   is_loss(seen.judged, settings.threshold_of(seen.contrast.figure));
        };
        return cannot_go_on(so_far) || std::ranges::any_of(so_far.contrasts, breaks_guard) ||
               (main.pairs > 0 && !is_gain(main, settings.threshold));
    });
    note_guards_and_noise(trial);
    if (const Objection objection = object_to_launches(trial, *trial.timing, "")) return objection;
    if (!lab.request.has_b()) return rule_on_noise(trial);
    if (!trial.timing->launches.empty()) trial.results.status = CheckStatus::passed;
    for (const SideResult& guard : trial.guards) {
        if (!guard.check.failed()) continue;
        trial.faults_b = true;
        return Ruling{ChangeDecision::revert, "experiment-guard-worse",
                      formatted("B is {}, and the guard '{}' got worse: {}",
                                change_text(trial.judged()), guard.name, guard.check.detail),
                      "Stay with A, or find where that cost comes from."};
    }
    Objection objection = object_to_gain(trial);
    for (std::size_t i = 0; !objection && i < trial.guards.size(); ++i)
        objection = object_to_doubt(trial, trial.guards[i], settings.threshold_of(i));
    return objection;
}

Objection try_workloads(Lab& lab) {
    for (std::size_t i = 0; i < lab.request.workloads.size(); ++i) {
        if (const Objection objection =
                try_workload(lab, lab.request.workloads[i], lab.trial.workloads[i]))
            return objection;
    }
    return std::nullopt;
}

}  // namespace shmemtune::hypothesis
