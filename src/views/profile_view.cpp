#include "views/profile_view.h"

#include "measure/profile/profile_files.h"
#include "report/picture.h"
#include "support/duration.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/text.h"
#include "views/moves_view.h"
#include "views/prose.h"
#include "views/timeline_view.h"

namespace shmemtune {
namespace {

constexpr std::size_t most_ranked_rows = 12;
constexpr std::size_t widest_kernel_name = 36;

std::string short_kernel_name(const std::string& name, std::size_t width) {
    return name.size() <= width ? name : formatted("{}...", name.substr(0, width - 3));
}

std::string geometry_of(const KernelCounters& kernel) {
    const auto size = [](const std::array<int, 3>& sides) {
        return 1.0 * sides[0] * sides[1] * sides[2];
    };
    return kernel.grid[0] == 0 || kernel.block[0] == 0
               ? ""
               : formatted("{:.0f} x {:.0f}", size(kernel.grid), size(kernel.block));
}

bool has_floor(const RankedKernel& kernel) {
    return kernel.assessment && !kernel.assessment->floor.terms.empty();
}

/// Without DRAM, a floor far under the time says only that the limit was not counted.
bool has_telling_floor(const RankedKernel& kernel) {
    if (!has_floor(kernel)) return false;
    const moves::Floor& floor = kernel.assessment->floor;
    return !includes(floor.unknown, "DRAM") || floor.ns >= *kernel.assessment->measured_ns / 2;
}

std::string launch_time(const KernelCounters& kernel, double mean_ns) {
    if (kernel.longest_ns <= 1.5 * kernel.shortest_ns)
        return formatted("A launch takes {}", nanoseconds_text(mean_ns));
    return formatted("Its launches take from {} to {}, and {} on average",
                     nanoseconds_text(kernel.shortest_ns), nanoseconds_text(kernel.longest_ns),
                     nanoseconds_text(mean_ns));
}

std::string against_floor(const RankedKernel& kernel) {
    const moves::KernelAssessment& assessment = *kernel.assessment;
    if (!assessment.measured_ns)
        return "Its time was not collected: add `gpu__time_duration.sum` to ncu's metrics.";
    const std::string time = launch_time(kernel.counters, *assessment.measured_ns);
    const moves::Floor& floor = assessment.floor;
    if (!kernel.counters.uncounted.empty()) {
        return formatted("{}. It has no floor and no moves: {}. Profile again with `--skip N`.",
                         time, kernel.counters.uncounted);
    }
    if (!floor.exceeded.empty() && !has_telling_floor(kernel))
        return formatted("{}. It has no floor: {}.", time, floor.exceeded.front());
    if (!has_floor(kernel)) return formatted("{}, and these counters give no floor.", time);
    if (!has_telling_floor(kernel))
        return formatted("{}. Its floor is unknown, for want of DRAM's traffic or peak.", time);
    return formatted("{}, against a floor of {} from {}{}.", time, nanoseconds_text(floor.ns),
                     floor.terms.front().demand.resource,
                     floor.unknown.empty() ? "" : ", with some resources uncounted");
}

std::string kernel_answer(const ProfileReport& report, const RankedKernel& kernel) {
    const std::string share =
        kernel.share ? formatted(" takes {} of {}", percent_of(*kernel.share, 1),
                                 report.knows_critical_path ? "the critical path"
                                                            : "the profiled kernels' time")
                     : " has an unknown share of the time";
    std::vector<std::string> parts{
        formatted("`{}`{}.", short_kernel_name(kernel.counters.name, 80), share)};
    if (kernel.may_wait)
        parts.emplace_back(
            "It may be a wait for a peer, and no hot spot (inferred from its name).");
    if (kernel.assessment) parts.push_back(against_floor(kernel));
    if (kernel.assessment && kernel.counters.uncounted.empty())
        parts.push_back(first_move_text(kernel.assessment->moves));
    return join(parts, " ");
}

bool is_guessed_wait(const RankedKernel& kernel, const ProfileReport& report) {
    return timeline::role_is_guessed(kernel.counters.signature, report.evidence.waits);
}

/// If the guess is wrong, such a kernel is the answer.
void add_longest_guess(Document& document, const ProfileReport& report) {
    const RankedKernel& first = report.kernels.front();
    for (const RankedKernel& kernel : report.kernels) {
        if (!is_guessed_wait(kernel, report) ||
            (first.works() && kernel.total_ns <= first.total_ns))
            continue;
        document.paragraph(formatted(
            "`{}` takes longer than any kernel that works, and is taken to wait for a peer "
            "(inferred from its name). If it does not, name it with `--work`.",
            short_kernel_name(kernel.counters.name, 80)));
        return;
    }
}

void add_profile_answer(Document& document, const ProfileReport& report) {
    const auto failure = std::ranges::find(report.findings, Severity::error, &Finding::severity);
    if (report.is_withheld && failure != report.findings.end())
        document.paragraph(formatted("The profile stopped. {} {}", failure->message, failure->fix));
    if (report.evidence.timeline)
        document.paragraph(timeline_answer(*report.evidence.timeline, report.program_moves));
    if (report.kernels.empty()) return;
    if (!report.evidence.timeline) add_longest_guess(document, report);
    if (std::ranges::none_of(report.kernels, &RankedKernel::works)) {
        document.paragraph(
            report.is_withheld
                ? "There is no answer: the profile ended before any kernel that works was timed."
                : "No kernel here is a hot spot: they wait on peers or start NVSHMEM.");
        return;
    }
    for (const RankedKernel& kernel : report.kernels) {
        if (kernel.assessment || kernel.may_wait) document.paragraph(kernel_answer(report, kernel));
        if (kernel.assessment) break;
    }
    if (report.evidence.timeline) return;
    document.paragraph(
        "Kernels are ranked by time, as the critical path is unknown without a "
        "timeline: one that overlaps other work may not matter.");
}

void add_ranking(Document& document, const ProfileReport& report) {
    Table table{{"Kernel", "Grid x block", "Launches", "Total",
                 report.knows_critical_path ? "Of path" : "Share", "Floor reached"}};
    std::vector<std::string> apart;
    std::size_t left_out = 0;
    for (const RankedKernel& kernel : report.kernels) {
        const std::string name = short_kernel_name(kernel.counters.name, widest_kernel_name);
        const std::string total = kernel.total_ns ? nanoseconds_text(*kernel.total_ns) : "unknown";
        if (!kernel.works()) {
            if (kernel.is_start_up) continue;
            apart.push_back(formatted("`{}` ({}{})", name, total,
                                      is_guessed_wait(kernel, report) ? ", inferred" : ""));
        } else if (table.rows.size() >= most_ranked_rows && !kernel.assessment) {
            ++left_out;
        } else {
            const double measured =
                has_telling_floor(kernel) ? kernel.assessment->measured_ns.value_or(0) : 0;
            table.rows.push_back(
                {name, geometry_of(kernel.counters), std::to_string(kernel.launches), total,
                 kernel.share ? percent_of(*kernel.share, 1) : "",
                 measured > 0 ? percent_of(kernel.assessment->floor.ns, measured) : ""});
        }
    }
    if (table.rows.empty() && apart.empty()) return;
    document.heading(2, "Kernels");
    if (!table.rows.empty()) document.table(without_empty_columns(std::move(table)));
    if (left_out > 0)
        document.paragraph(formatted("`--format json` has {} more.", count_of(left_out, "kernel")));
    if (!apart.empty())
        document.paragraph(formatted("Waiting on peers, and so no hot spot: {}.", list_of(apart)));
    if (std::ranges::any_of(report.kernels, &RankedKernel::is_start_up))
        document.paragraph("NVSHMEM's start-up kernels are left out.");
}

bool is_listed_term(const moves::FloorTerm& term, const moves::Floor& floor) {
    return term.ns >= floor.ns / 20;
}

/// Without a telling floor, the gap would be taken for room to gain.
void add_floor_figure(Document& document, const RankedKernel& kernel) {
    const moves::KernelAssessment& assessment = *kernel.assessment;
    if (!assessment.measured_ns || !has_telling_floor(kernel)) return;
    RowChart bars{{"time of a launch", "\u00b5s"}};
    const auto add = [&](std::string name, double ns) {
        bars.rows.push_back({std::move(name), ns / 1000, {}, nanoseconds_text(ns)});
    };
    add("measured", *assessment.measured_ns);
    for (const moves::FloorTerm& term : assessment.floor.terms) {
        if (is_listed_term(term, assessment.floor))
            add("floor from " + term.demand.resource, term.ns);
    }
    document.figure({std::move(bars), "The longest floor is the kernel's."});
}

void add_kernel_section(Document& document, const ProfileReport& report,
                        const RankedKernel& kernel) {
    const std::string geometry = geometry_of(kernel.counters);
    document.heading(2, formatted("{}{}{}", short_kernel_name(kernel.counters.name, 70),
                                  geometry.empty() ? "" : ", ", geometry));
    const EvidenceRef& place = kernel.counters.evidence;
    document.paragraph(formatted("{} (observed: {})", against_floor(kernel), place->place()));
    const moves::Floor& floor = kernel.assessment->floor;
    if (has_floor(kernel)) {
        Table table{{"Resource", "Needs at least"}};
        for (const moves::FloorTerm& term : floor.terms) {
            if (is_listed_term(term, floor))
                table.rows.push_back({term.demand.resource, nanoseconds_text(term.ns)});
        }
        document.table(std::move(table));
        add_floor_figure(document, kernel);
        std::vector<std::string> notes;
        for (const std::string& assumption : floor.assumptions)
            notes.push_back(sentence(assumption));
        if (!floor.unknown.empty())
            notes.push_back(
                formatted("Not counted, and could raise it: {}.", list_of(floor.unknown)));
        document.paragraph(join(notes, " "));
    }
    add_moves(document, kernel.assessment->moves, report, &kernel);
}

std::string replay_words(const std::string& mode) {
    return mode == "none" ? "none (one pass)" : mode.empty() ? "unknown" : mode;
}

void add_conditions(Document& document, const ProfileReport& report) {
    const ProfileEvidence& evidence = report.evidence;
    const CounterProfile& counters = evidence.counters;
    const auto known = [](const std::string& text) { return text.empty() ? "unknown" : text; };
    const int architecture = report.gpu.architecture;
    std::vector<std::string> items{
        formatted("GPU: {}{}.",
                  known(counters.gpu_name.empty() ? report.gpu.product : counters.gpu_name),
                  architecture > 0 ? formatted(", sm_{}", architecture) : ""),
        formatted("Replay: {}. Clock control: {}. Cache control: {}.",
                  replay_words(counters.replay_mode), known(counters.clock_control),
                  known(counters.cache_control))};
    if (evidence.run) {
        std::size_t launches = 0;
        for (const ProfileStep& step : evidence.run->steps) launches += step.program_launches;
        items.push_back(formatted("{} of `{}`, stored in `{}`.", count_of(launches, "run"),
                                  evidence.run->command, evidence.run_folder));
        items.emplace_back(
            "The kernels of NVSHMEM and NCCL are profiled only if `--kernel` names them.");
        items.emplace_back(
            "One process was profiled, a kernel at a time. A kernel that waits for "
            "a peer has that wait in its time: name it with `--wait`.");
    }
    if (!evidence.run && std::ranges::any_of(report.kernels, [](const RankedKernel& kernel) {
            return kernel.assessment &&
                   !std::ranges::all_of(kernel.assessment->moves.undecided, lacks_only_nvshmem);
        })) {
        items.emplace_back(
            "`shmemtune profile -- PROGRAM` collects the counters that are missing.");
    }
    document.heading(2, "Conditions");
    document.list(std::move(items));
    document.paragraph(
        "Counters are clues, not diagnoses, and a time under the profiler proves no "
        "speed-up. `shmemtune experiment` measures a move without it.");
    if (evidence.timeline) return;
    document.paragraph(
        "For the critical path, trace each rank, and give the CSVs with this profile:");
    document.code("sh", {"nsys profile --trace=cuda,nvtx --cuda-graph-trace=node -o rank0 PROGRAM",
                         std::string(nsys_export) + " rank0.nsys-rep"});
}

}  // namespace

Document profile_document(const ProfileReport& report) {
    Document document;
    document.heading(1, "Profile");
    add_profile_answer(document, report);
    if (!report.kernels.empty()) add_ranking(document, report);
    if (report.evidence.timeline) {
        document.heading(2, "Moves on the whole program");
        add_moves(document, report.program_moves, report, nullptr);
    }
    for (const RankedKernel& kernel : report.kernels) {
        if (kernel.assessment && kernel.counters.uncounted.empty())
            add_kernel_section(document, report, kernel);
    }
    if (report.evidence.timeline) document.append(timeline_document(*report.evidence.timeline));
    if (!report.kernels.empty()) {
        add_conditions(document, report);
    } else if (report.evidence.timeline) {
        document.paragraph(
            "A timeline gives clues, and proves no speed-up. For a kernel's floor and "
            "its moves, run `shmemtune profile --kernel NAME -- PROGRAM`.");
    }
    Findings findings = report.findings;
    // The answer has given it.
    if (report.is_withheld && has_error(findings)) findings.erase(findings.begin());
    add_findings(document, findings);
    return document;
}

}  // namespace shmemtune
