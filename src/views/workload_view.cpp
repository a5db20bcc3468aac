#include "views/workload_view.h"

#include <set>

#include "experiment/paired/ruling.h"
#include "experiment/paired/speedup_text.h"
#include "report/chart.h"
#include "support/duration.h"
#include "support/format.h"
#include "support/phrases.h"
#include "views/exports.h"
#include "views/prose.h"
#include "views/workload_figures.h"

namespace shmemtune::tune::workload {
namespace {

std::string speed_text(double speed) {
    return speed >= 100 ? formatted("{:.0f}", speed) : number_label(speed, 3);
}

/// "132 x 256 block, staged".
std::string shape_cell(const Shape& shape) {
    return formatted("{} x {} {}, {}", shape.ctas, shape.threads, name_of(shape.scope),
                     name_of(shape.route));
}

std::string ratio_cell(const PairedVerdict& judged) {
    return judged.speedup ? ratio_text(*judged.speedup, "") : "";
}

std::string gain_cell(const SizeOutcome& size) {
    if (size.best.shape != baseline && size.gain.speedup) return ratio_cell(size.gain);
    return size.is_open() ? "unconfirmed" : "none";
}

std::string answer_for(const Report& report, const SizeOutcome& size) {
    const std::string what =
        formatted("a {} of {}", name_of(report.record.request.call), size_text(size.size));
    const std::string figure =
        formatted("{} GB/s{}", speed_text(size.best.speed),
                  size.memcpy_speed ? formatted(", {} of `cudaMemcpyAsync`",
                                                percent_of(size.best.speed, *size.memcpy_speed))
                                    : "");
    if (report.outcome.is_withheld) {
        return size.lead.shape == baseline
                   ? "No answer: the search did not get far enough."
                   : formatted("No gain is confirmed. For {} the search's lead is {}.", what,
                               describe(size.lead.shape));
    }
    if (size.best.shape == baseline) {
        return formatted("Nothing beats the baseline by {:g}%: keep {}. For {} it gives {}.",
                         100 * report.record.request.threshold, describe(baseline), what, figure);
    }
    return formatted("For {} use {}: {}.{}", what, describe(size.best.shape), figure,
                     size.gain.speedup
                         ? formatted(" Against the perftests' 32 CTAs of 256 threads that is {}.",
                                     describe_speedup(*size.gain.speedup))
                         : "");
}

std::string answer_of(const Report& report) {
    if (report.outcome.cannot_run) return "The baseline does not run, so nothing was tuned.";
    const SizeOutcome* size = report.outcome.headline();
    if (!size) return "No answer: nothing has been measured yet.";
    const int sms = std::min(size->lean.shape.ctas, report.record.machine->sms);
    return formatted("{}{}{}", answer_for(report, *size),
                     report.outcome.is_withheld
                         ? ""
                         : formatted(" 90% of the peak is reached with {} of the {} SMs.", sms,
                                     report.record.machine->sms),
                     report.record.machine->shares_gpu ? " The PEs share one GPU." : "");
}

void add_best(Document& document, const Report& report) {
    const bool is_fresh = report.outcome.rounds > 0;
    Table table{{"Size", is_fresh ? "CTAs x threads" : "Lead, CTAs x threads", "GB/s", "Baseline",
                 "Speed-up", "Of memcpy"}};
    for (const SizeOutcome& size : report.outcome.sizes) {
        const Rated& shown = is_fresh ? size.best : size.lead;
        table.rows.push_back(
            {size_text(size.size), shape_cell(shown.shape), speed_text(shown.speed),
             speed_text(size.base.speed), gain_cell(size),
             size.memcpy_speed ? percent_of(shown.speed, *size.memcpy_speed) : ""});
    }
    document.heading(2, "The best for each size");
    document.table(without_empty_columns(std::move(table)));
    document.paragraph(
        is_fresh
            ? formatted("Speeds are medians of {}. Intervals are at 95%{}. Of candidates within "
                        "{:g}% or the noise, the one with fewer CTAs is named, then the plain one.",
                        count_of(report.outcome.rounds, "fresh round"),
                        report.outcome.sizes.size() > 1 ? ", for all sizes together" : "",
                        100 * report.record.request.threshold)
            : "All speeds are the search's own, and a leader's tends to be lucky.");
    document.paragraph(
        "The messages went back to back in one kernel, with one quiet at its end. A launch or a "
        "quiet for each takes microseconds more, which can hide the gain of a small one.");
    const auto dwarfs_memcpy = [](const SizeOutcome& size) {
        return size.memcpy_speed && size.best.speed > 3 * *size.memcpy_speed;
    };
    if (std::ranges::any_of(report.outcome.sizes, dwarfs_memcpy))
        document.paragraph(
            "Each memcpy is a call from the host, so it is no yardstick for small sizes.");
}

void add_fewest_sms(Document& document, const Report& report) {
    const Request& request = report.record.request;
    Table table{{"Size", "SMs", "CTAs x threads", "GB/s", "Peak"}};
    Table costs{{"Size", "Fastest without it", "GB/s", "The budget costs"}};
    for (const SizeOutcome& size : report.outcome.sizes) {
        table.rows.push_back(
            {size_text(size.size),
             std::to_string(std::min(size.lean.shape.ctas, report.record.machine->sms)),
             shape_cell(size.lean.shape), speed_text(size.lean.speed),
             speed_text(size.peak.speed)});
        if (!size.unlimited) continue;
        const double lost = std::max(0.0, size.unlimited->speed - size.peak.speed);
        costs.rows.push_back({size_text(size.size), shape_cell(size.unlimited->shape),
                              speed_text(size.unlimited->speed),
                              percent_of(lost, size.unlimited->speed)});
    }
    document.heading(2, "The fewest SMs for 90% of the peak");
    document.table(std::move(table));
    const auto stages = [](const SizeOutcome& size) {
        return size.lean.shape.route == Path::staged;
    };
    if (report.record.needs_policy() && std::ranges::any_of(report.outcome.sizes, stages))
        document.paragraph(formatted("A staged one needs `{}={}`.", tma_policy, tma_enabled));
    if (!request.max_ctas) return;
    document.paragraph(formatted(
        "The peak is that within `--max-ctas {}`. {}", *request.max_ctas,
        costs.rows.empty() ? "Nothing with more CTAs was found faster." : "More CTAs are faster:"));
    if (!costs.rows.empty()) document.table(std::move(costs));
}

void add_crossover(Document& document, const std::vector<SizeOutcome>& sizes) {
    const std::string text = describe_crossover(sizes);
    if (text.empty()) return;
    Table table{{"Size", "Fastest plain", "GB/s", "Fastest staged", "GB/s", "Staged over plain"}};
    for (const SizeOutcome& size : sizes) {
        if (size.faster == Faster::unknown) continue;
        const auto geometry = [](const Rated& rated) {
            return std::string(split(shape_cell(rated.shape), ',').front());
        };
        table.rows.push_back({size_text(size.size), geometry(*size.plain),
                              speed_text(size.plain->speed), geometry(*size.staged),
                              speed_text(size.staged->speed), ratio_cell(size.tma_gain)});
    }
    document.heading(2, "Plain or TMA");
    document.paragraph(text);
    document.table(std::move(table));
}

std::string policy_used(const Report& report) {
    const Record& record = report.record;
    if (!record.request.own_policy.empty())
        return formatted("All ran under your `{}={}`.", tma_policy, record.request.own_policy);
    const std::string policy = formatted("`{}={}`", tma_policy, tma_enabled);
    if (!record.needs_policy()) return formatted("Only the survey ran under {}.", policy);
    if (report.outcome.rounds == 0) return formatted("The search ran under {}.", policy);
    if (report.outcome.splits) {
        return formatted(
            "Each round was two launches in random order: the staged candidates under "
            "{}, and the plain ones without it.",
            policy);
    }
    if (!record.batches.back().adds_policy)
        return formatted("The search ran under {}, and the confirmation without it.", policy);
    const bool is_free = std::ranges::all_of(
        report.outcome.sizes, [](const SizeOutcome& size) { return size.policy_cost == 0.0; });
    return formatted("The figures are under {}{}.", policy,
                     is_free ? "; a control launch without it found plain calls no faster" : "");
}

void add_method(Document& document, const Report& report) {
    const Machine& machine = *report.record.machine;
    std::set<std::pair<std::int64_t, Shape>> measured;
    double seconds = report.record.build_seconds;
    for (const Batch& batch : report.record.batches) {
        seconds += batch.seconds;
        for (const Reading& reading : batch.readings) {
            if (reading.fate == Fate::measured && reading.shape != yardstick)
                measured.insert({reading.size, reading.shape});
        }
    }
    document.heading(2, "How it was measured");
    document.paragraph(
        formatted("{} in {} launches, {:.0f} s in all, in random order (`--seed {}`). {}, NVSHMEM "
                  "{}, {} PEs on {}, {}. {} The run is in `{}`.",
                  count_of(measured.size(), "candidate"), report.record.batches.size(), seconds,
                  report.record.request.seed, machine.gpu, machine.nvshmem, machine.pes,
                  count_of(machine.hosts, "host"),
                  machine.is_mapped ? "with the peer's memory mapped" : "over the network",
                  policy_used(report), report.folder));
}

void add_what_to_write(Document& document, const Report& report) {
    const SizeOutcome& size = *report.outcome.headline();
    if (report.outcome.is_withheld || size.best.shape == baseline) return;
    document.heading(2, formatted("What to write for {}", size_text(size.size)));
    document.code("cuda", kernel_lines(report.record.request.call, size.size, size.best.shape));
    if (size.best.shape.route == Path::staged) {
        document.paragraph(
            "Addresses and sizes must be multiples of 16 bytes, and a CTA may have one staged "
            "caller at a time. `shmemtune tma FILE --kernel K` checks a kernel of yours, and "
            "patches it.");
    }
    const Assignments settings = settings_for(report.record, report.outcome);
    if (settings.empty()) return document.paragraph("It needs no setting.");
    document.paragraph(
        "The staged route needs this, which is also in the run's `exports.sh` and `nvshmem.conf`:");
    document.code("sh", shell_lines({settings}));
}

}  // namespace

std::string describe_crossover(const std::vector<SizeOutcome>& sizes) {
    std::vector<std::string> compared;
    std::vector<std::string> tied;
    for (const SizeOutcome& size : sizes) {
        if (size.faster != Faster::unknown) compared.push_back(size_text(size.size));
        if (size.faster == Faster::neither) tied.push_back(size_text(size.size));
    }
    if (compared.empty()) return "";
    const std::vector<TmaRange> ranges = tma_ranges(sizes);
    std::vector<std::string> sentences;
    if (ranges.empty() && tied.size() < compared.size()) {
        sentences.push_back(compared.size() == 1 ? formatted("Plain wins at {}.", compared[0])
                                                 : "TMA wins at none of these sizes.");
    }
    for (const TmaRange& range : ranges) {
        const std::string first = size_text(range.first);
        sentences.push_back(range.after ? formatted("TMA starts to win{} between {} and {}.",
                                                    sentences.empty() ? "" : " again",
                                                    size_text(*range.after), first)
                            : compared.size() == 1 ? formatted("TMA wins at {}.", first)
                            : !range.until && tied.empty()
                                ? "TMA wins at all of these sizes."
                                : formatted("TMA wins from the first size, {}.", first));
        if (range.until) {
            sentences.push_back(formatted("Plain takes over between {} and {}.",
                                          size_text(range.last), size_text(*range.until)));
        }
    }
    if (!tied.empty()) {
        sentences.push_back(formatted(
            "At {} the two differ by no more than the noise or the threshold.", list_of(tied)));
    }
    if (sizes.size() == 1) sentences.emplace_back("Without `--size`, a sweep finds the crossover.");
    return join(sentences, " ");
}

Document report_document(const Report& report) {
    Document document;
    document.set_title("Tuning of a workload");
    document.paragraph(answer_of(report));
    if (report.outcome.sizes.empty()) {
        add_findings(document, report.findings);
        return document;
    }
    add_best(document, report);
    add_size_figures(document, report);
    add_fewest_sms(document, report);
    add_ctas_figure(document, report);
    add_crossover(document, report.outcome.sizes);
    add_findings(document, report.findings);
    add_method(document, report);
    add_what_to_write(document, report);
    return document;
}

}  // namespace shmemtune::tune::workload
