#include <map>

#include "experiment/workload/choice.h"
#include "experiment/workload/outcome.h"
#include "experiment/workload/procedure.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/shell.h"

namespace shmemtune::tune::workload {
namespace {

class Remarks {
public:
    Remarks(const Record& record, const Outcome& outcome, const std::string& folder)
        : record_(record), outcome_(outcome), folder_(folder) {}

    Findings all() && {
        on_progress();
        on_faults();
        if (record_.machine && !outcome_.cannot_run) {
            on_leads();
            on_tma();
            on_policy();
            on_figures();
        }
        return merged(std::move(findings_));
    }

private:
    [[nodiscard]] EvidenceRef log_of(const Batch& batch) const {
        return cite({formatted("{}/{}.stdout", folder_, batch.name)});
    }

    template <typename Test>
    [[nodiscard]] std::string sizes_where(Test test) const {
        std::vector<std::string> sizes;
        for (const SizeOutcome& size : outcome_.sizes) {
            if (std::invoke(test, size)) sizes.push_back(size_text(size.size));
        }
        return list_of(sizes);
    }

    void add(const char* id, Severity severity, std::string message, std::string fix = "",
             Citations evidence = {}) {
        findings_.push_back(
            {id, severity, std::move(message), std::move(fix), std::move(evidence)});
    }

    void on_progress() {
        for (const Batch& batch : record_.batches) {
            if (batch.problem.empty()) continue;
            const bool ended_run = &batch == &record_.batches.back();
            add("workload-launch-failed", ended_run ? Severity::error : Severity::warning,
                batch.problem,
                ended_run
                    ? formatted("`{}` looks for the cause.",
                                shell_command({"shmemtune", "doctor",
                                               formatted("{}/{}.stderr", folder_, batch.name)}))
                    : "",
                {log_of(batch)});
        }
        if (record_.is_finished) return;
        add("workload-unfinished", Severity::warning,
            "The run is unfinished, so nothing is confirmed.",
            formatted("`{}` goes on with it.",
                      shell_command({"shmemtune", "tune", "--resume", folder_})));
    }

    /// One finding for each route and scope, which tend to fail together.
    void on_faults() {
        struct Faults {
            std::vector<Shape> shapes;
            const Reading* first = nullptr;
            EvidenceRef log;
            int crashes = 0;
        };
        std::map<std::tuple<bool, Path, Group>, Faults> kinds;
        for (const Batch& batch : record_.batches) {
            for (const Reading& reading : batch.readings) {
                if (!reading.is_fault()) continue;
                const Shape& shape = reading.shape;
                Faults& kind = kinds
                                   .try_emplace({shape == baseline, shape.route, shape.scope},
                                                Faults{{}, &reading, log_of(batch)})
                                   .first->second;
                if (!includes(kind.shapes, shape)) kind.shapes.push_back(shape);
                kind.crashes += reading.fate == Fate::crashed;
            }
        }
        for (const auto& [key, kind] : kinds) {
            const Reading& first = *kind.first;
            const std::string what = formatted("{} failed at {}: {}.", describe(first.shape),
                                               size_text(first.size), trim(first.reason, ". "));
            if (first.shape == baseline) {
                add("workload-baseline-fails", Severity::error, "The baseline of " + what,
                    "`shmemtune bench sanity` checks the placement and the transport.", {kind.log});
                continue;
            }
            add("workload-candidate-failed", Severity::warning,
                kind.shapes.size() == 1
                    ? what + " It cannot win."
                    : formatted("{} So did {} of that route and scope, and none can win.", what,
                                count_of(kind.shapes.size() - 1, "other")),
                kind.crashes >= most_crashes
                    ? "They kept ending the launch, so no more of their kind were tried."
                    : "",
                {kind.log});
        }
    }

    void on_leads() {
        const std::string open = sizes_where(&SizeOutcome::is_open);
        if (record_.is_finished && (!open.empty() || outcome_.is_withheld)) {
            const int least = least_rounds(record_.request.sizes.size());
            add("workload-unconfirmed", Severity::warning,
                open.empty()
                    ? "The budget ended before the search had covered its grid."
                    : formatted("The lead at {} is neither confirmed nor dismissed.", open),
                outcome_.rounds < least
                    ? formatted("Allow at least {} launches with `--budget`.", least + 4)
                    : "The launches differ too much for so small a gain. Another job may share the "
                      "GPUs or the fabric.");
        }
        if (record_.is_finished &&
            std::ranges::count(record_.batches, Phase::race, &Batch::phase) == 0) {
            add("workload-coarse-search", Severity::warning,
                "The budget cut the search short, so fewer CTAs may do as well, and a faster "
                "geometry may have been missed.",
                "Without a budget it refines its grid twice.");
        }
        if (!record_.request.allows(baseline)) {
            add("workload-baseline-over-budget", Severity::note,
                formatted(
                    "The baseline has more CTAs than `--max-ctas {}`, so the best within that "
                    "is named even where it is slower.",
                    *record_.request.max_ctas));
        }
    }

    void on_tma() {
        const std::string& obstacle = record_.machine->tma_obstacle;
        if (!obstacle.empty()) {
            return add("workload-no-tma", Severity::note,
                       formatted("Only the plain route was searched: {}.", obstacle),
                       contains(obstacle, tma_policy)
                           ? "Unset it, in config files too, to search both."
                           : "");
        }
        const std::string odd =
            sizes_where([](const SizeOutcome& size) { return size.size % 16 != 0; });
        if (odd.empty()) return;
        add("workload-no-tma", Severity::note,
            formatted("Only the plain route was searched at {}: TMA moves multiples of 16 bytes.",
                      odd));
    }

    void on_policy() {
        if (!record_.needs_policy() || outcome_.sizes.empty()) return;
        const SizeOutcome& worst =
            *std::ranges::max_element(outcome_.sizes, {}, &SizeOutcome::policy_cost);
        const bool is_mixed =
            outcome_.rounds > 0 && !outcome_.splits && record_.batches.back().adds_policy;
        if (worst.policy_cost > 0.0) {
            add("workload-policy-slows-plain", Severity::warning,
                formatted("`{}={}` slows plain calls at {}: in one control launch they were up to "
                          "{:.0f}% faster without it.{}",
                          tma_policy, tma_enabled, sizes_where([](const SizeOutcome& size) {
                              return size.policy_cost > 0.0;
                          }),
                          100 * *worst.policy_cost,
                          is_mixed ? " The budget was too small to confirm the routes apart, so "
                                     "gains of TMA there are too high by that much."
                                   : ""),
                "The policy holds for the whole process: set it only if its staged calls gain "
                "more.");
        } else if (!worst.policy_cost && is_mixed) {
            add("workload-policy-unmeasured", Severity::warning,
                formatted("The baseline ran under `{}={}` too, and whether that slows it was not "
                          "measured.",
                          tma_policy, tma_enabled),
                "A larger `--budget` leaves room for the control launch.");
        }
    }

    void on_figures() {
        if (record_.machine->shares_gpu) {
            add("shared-gpu", Severity::note,
                "The PEs share one GPU. The figures are copies inside that GPU, and no "
                "interconnect result.");
        }
        const std::string cached = sizes_where(&SizeOutcome::is_cached);
        if (cached.empty()) return;
        add("workload-source-in-cache", Severity::note,
            formatted("At {} the source is reused and fits the {} MiB of L2, so it is served from "
                      "the cache.",
                      cached, record_.machine->l2_bytes >> 20),
            "If your data comes from memory, add `--rotate`: the winner can differ.");
    }

    const Record& record_;
    const Outcome& outcome_;
    const std::string& folder_;
    Findings findings_;
};

}  // namespace

Findings findings_of(const Record& record, const Outcome& outcome, const std::string& folder) {
    return Remarks(record, outcome, folder).all();
}

}  // namespace shmemtune::tune::workload
