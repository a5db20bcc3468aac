#include "views/package_view.h"

#include "measure/collect/resume.h"
#include "measure/package/gpu_health.h"
#include "measure/package/rails.h"
#include "support/add_once.h"
#include "support/format.h"
#include "support/phrases.h"
#include "views/curves_view.h"
#include "views/exports.h"
#include "views/package_curves.h"
#include "views/package_variants.h"
#include "views/pasted_run_view.h"
#include "views/prose.h"
#include "views/rails_view.h"

namespace shmemtune {
namespace {

using Items = std::vector<std::string>;

/// `shares_gpu` holds for any of the variants that the title stands over.
std::string placement_title(const StageAssessment& stage, bool shares_gpu) {
    const Placement& placement = stage.stage->placement;
    if (stage.stage->name == rails_stage) return "rails: between two nodes";
    return formatted("{}: {} on {}{}", stage.stage->name, count_of(placement.pes(), "PE"),
                     count_of(placement.nodes, "node"),
                     shares_gpu ? ", sharing a GPU, so no interconnect result" : "");
}

std::string placement_title(VariantStages variants) {
    return placement_title(variants.front(),
                           std::ranges::any_of(variants, &StageAssessment::shares_gpu));
}

void add_headlines(Document& document, VariantStages variants) {
    std::vector<NamedCurves> headlines;
    for (const StageAssessment& stage : variants)
        headlines.push_back({stage.variant_name, headline_curves(curves_to_show(stage))});
    const Table table = variants_headline_table(headlines);
    if (table.rows.empty()) return;
    document.paragraph(placement_title(variants) + ".");
    document.table(table);
    for (const StageAssessment& stage : variants) {
        for (const RunAssessment& run : stage.runs) {
            if (const std::string share = share_of_memcpy(run); !share.empty())
                document.paragraph(stage.variant_name.empty()
                                       ? share
                                       : formatted("{}: {}", stage.variant_name, share));
        }
    }
}

void add_summary(Document& document, const Package& package, const Assessment& assessment,
                 const std::string& base) {
    const bool explained = assessment.validity != Validity::valid && !assessment.findings.empty();
    document.paragraph(formatted("Collection status: {}.{}", collection_status(assessment.validity),
                                 explained ? " " + assessment.findings.front().message + " " +
                                                 assessment.findings.front().fix
                                           : ""));
    if (can_resume(package)) {
        document.paragraph("To go on without repeating a launch that has ended:");
        document.code("sh", {resume_command(base)});
    }
    for (const VariantStages variants : placements_of(package.plan, assessment)) {
        if (variants.front().stage->name == rails_stage) {
            add_rails_summary(document, assessment);
        } else {
            add_headlines(document, variants);
        }
    }
}

bool is_placed_alike(const StageAssessment& a, const StageAssessment& b) {
    const auto place = [](const RankPlace& rank) {
        return std::tie(rank.pe, rank.host, rank.uuid, rank.bus_id);
    };
    return a.transport == b.transport &&
           std::ranges::is_permutation(a.ranks, b.ranks, {}, place, place);
}

void add_scope(Document& document, const Plan& plan, const Assessment& assessment) {
    document.heading(2, "Scope and placement");
    Items items{formatted("Selected: {}. Launcher: {}. Planned at {}.", join(plan.selection, ", "),
                          plan.launcher, plan.created)};
    std::ranges::copy(plan.unavailable, std::back_inserter(items));
    document.list(std::move(items));
    for (const StageAssessment& stage : assessment.stages) {
        const StageAssessment& first = *(&stage - stage.variant);
        if (stage.variant > 0 && is_placed_alike(stage, first)) continue;
        document.heading(3, placement_title(stage, stage.shares_gpu) +
                                (stage.variant > 0 ? "; " + stage.variant_name : ""));
        Table table{{"PE", "Host", "GPU", "Bus id", "UUID"}};
        std::vector<RankPlace> ranks = stage.ranks;
        std::ranges::sort(ranks, {}, &RankPlace::pe);
        for (const RankPlace& rank : ranks) {
            const bool from_preflight = rank.host.empty() && rank.pe < std::ssize(stage.reports);
            table.rows.push_back({std::to_string(rank.pe),
                                  from_preflight ? stage.reports[rank.pe].host : rank.host,
                                  rank.gpu_name, rank.bus_id, rank.uuid.substr(0, 12)});
        }
        document.table(without_empty_columns(std::move(table)));
        const std::string inherited =
            value_of(plan.variants.empty() || plan.dry_run ? assessment.settings
                                                           : plan.variants[stage.variant].settings,
                     "NVSHMEM_REMOTE_TRANSPORT");
        document.paragraph(
            formatted("Transport: inherited {}; requested {}; in use {}{}.",
                      inherited.empty() ? "unset" : inherited,
                      plan.requested_transport.empty() ? "nothing" : plan.requested_transport,
                      stage.transport.empty() ? "not proven" : stage.transport,
                      cited(stage.transport_evidence)));
    }
}

Table gpu_table(const Assessment& assessment) {
    Table table{{"Placement", "Host", "GPU", "SM MHz: before, after, most", "Memory MHz",
                 "Power limit", "Throttled"}};
    for (const StageAssessment& stage : assessment.stages) {
        for (const GpuHealth& gpu : gpu_health(stage)) {
            const auto causes = gpu.throttling();
            if (stage.variant > 0) break;
            table.rows.push_back(
                {stage.stage->name, gpu.host, field_of(gpu.before, "index"),
                 formatted("{}, {}, {}", field_of(gpu.before, "clocks.sm"),
                           gpu.after.empty() ? "?" : field_of(gpu.after, "clocks.sm"),
                           field_of(gpu.before, "clocks.max.sm")),
                 field_of(gpu.before, "clocks.mem"), field_of(gpu.before, "power.limit") + " W",
                 !causes           ? "unknown"
                 : causes->empty() ? "no"
                                   : list_of(*causes)});
        }
    }
    return table;
}

void add_environment(Document& document, const Plan& plan, const Assessment& assessment) {
    Items items;
    for (const StageAssessment& stage : assessment.stages) {
        for (const Node& node : stage.nodes) {
            std::string item = formatted("{}: {}, driver {}.", node.hostname, summary_of(node),
                                         node.software.gpu_driver.value_or("unknown"));
            add_once(items, std::move(item));
        }
    }
    Items build;
    for (const auto& [name, value] : plan.build) build.push_back(name + " " + value);
    if (!build.empty()) items.push_back("The benchmark: " + join(build, "; ") + ".");
    Items settings;
    for (const auto& [name, value] : assessment.settings)
        settings.push_back(assignment_line(name, value));
    items.emplace_back(settings.empty() ? "You had set none of NVSHMEM's variables."
                                        : "Your settings were kept:");
    document.heading(2, "Environment evidence");
    document.list(std::move(items));
    document.code("sh", std::move(settings));
    document.table(gpu_table(assessment));
}

void add_results(Document& document, const Plan& plan, const Assessment& assessment) {
    for (const VariantStages variants : placements_of(plan, assessment)) {
        std::vector<NamedCurves> named;
        for (const StageAssessment& stage : variants)
            named.push_back({stage.variant_name, curves_to_show(stage)});
        if (variants.front().stage->name == rails_stage) {
            add_rail_counters(document, assessment.rails);
        } else if (const auto curves = variants_side_by_side(named); !curves.empty()) {
            document.heading(2, "Results, " + placement_title(variants));
            if (plan.rounds > 1) document.paragraph("Each repetition below is a whole launch.");
            add_curves(document, 3, curves);
        }
    }
}

std::string launches_text(const RunAssessment& run) {
    const auto good = std::ranges::count_if(run.launches, &LaunchCurves::has_value);
    return run.steps.front()->round == 0 || good == std::ssize(run.steps)
               ? std::to_string(run.steps.size())
               : formatted("{} of {}", good, run.steps.size());
}

void add_validation(Document& document, const Assessment& assessment) {
    Table table{{"Placement", "Variant", "Run", "Status", "Launches", "Seconds"}};
    for (const StageAssessment& stage : assessment.stages) {
        table.rows.push_back({stage.stage->name, stage.variant_name, "preflight and probe",
                              std::string(name_of(stage.setup.validity)), "", ""});
        for (const RunAssessment& run : stage.runs) {
            table.rows.push_back({stage.stage->name, stage.variant_name, run.name,
                                  std::string(name_of(run.verdict.validity)), launches_text(run),
                                  run.seconds > 0 ? formatted("{:.1f}", run.seconds) : ""});
        }
    }
    document.heading(2, "Validation and comparison");
    document.table(without_empty_columns(std::move(table)));
    document.list(list_findings(assessment.findings));
    document.paragraph(formatted("Range assessment: {}", range_assessment));
}

void add_artifacts(Document& document, const Package& package, const Assessment& assessment,
                   const std::string& base) {
    const std::string lead = base == "." ? "" : base + "/";
    Links links{{{lead + "results.json", "the results"},
                 {lead + "results.csv", "every point"},
                 {lead + "commands.md", "every command"}}};
    if (!lead.empty()) links.items.push_back({lead + package_report, "this report"});
    if (package.plan.build.contains("options"))
        links.items.push_back({lead + package.plan.build.at("options"), "NVSHMEM's build options"});
    for (const PackageVariant& variant : package.plan.variants) {
        const std::string path = lead + value_of(variant.build, "options");
        if (path != lead && std::ranges::count(links.items, path, &Link::path) == 0)
            links.items.push_back({path, "the build options of " + variant.name});
    }
    for (const StageAssessment& stage : assessment.stages) {
        if (stage.variant > 0) continue;
        for (const Node& node : stage.nodes) {
            const std::string path = lead + snapshot_path(node.hostname);
            if (std::ranges::count(links.items, path, &Link::path) == 0)
                links.items.push_back({path, "the node's snapshot"});
        }
        for (const Step& step : stage.stage->steps) {
            if (!lead.empty() || !package.result_of(*stage.stage, step)) continue;
            links.items.push_back({Package::path_of(*stage.stage, step) + ".stdout",
                                   "raw output, beside its .stderr, .status and .command"});
        }
    }
    document.heading(2, "Artifacts");
    document.links(std::move(links));
}

}  // namespace

std::string resume_command(const std::string& folder) {
    return "shmemtune bench --resume " + folder_operand(folder);
}

Document package_document(const Package& package, const Assessment& assessment,
                          const std::string& base) {
    Document document;
    document.heading(1, "NVSHMEM performance report");
    add_summary(document, package, assessment, base);
    add_variants(document, package.plan);
    add_scope(document, package.plan, assessment);
    add_environment(document, package.plan, assessment);
    add_results(document, package.plan, assessment);
    add_validation(document, assessment);
    add_artifacts(document, package, assessment, base);
    const auto has_curves = [](const StageAssessment& stage) {
        return !curves_to_show(stage).empty();
    };
    if (package.plan.variants.empty()) {
        add_next_steps(document, base);
    } else if (std::ranges::count_if(assessment.stages, has_curves) > 1) {
        add_comparison_step(document, base);
    }
    return document;
}

}  // namespace shmemtune
