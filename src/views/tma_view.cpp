#include "views/tma_view.h"

#include "support/format.h"
#include "support/phrases.h"
#include "views/prose.h"
#include "views/tma_fields.h"
#include "views/verify_view.h"

namespace shmemtune {
namespace {

std::vector<std::string> call_items(const TmaKernel& kernel) {
    std::vector<std::string> items;
    for (const tma::CallRoute& call : kernel.calls) {
        const std::string place = call.place.file == kernel.place.file
                                      ? formatted("Line {}", call.place.line)
                                      : formatted("{}:{}", call.place.file, call.place.line);
        items.push_back(formatted(
            "{}, `{}`: {} path{}. {} bytes, alignment {}; {} scope, by {}, {} at a time in a CTA.",
            place, call.api.name, name_of(call.path),
            call.reason.empty() ? "" : ", since " + call.reason,
            number_or(call.bytes, "`" + call.bytes_text + "`"),
            call.is_aligned ? "proven" : "unverified", name_of(call.api.scope), call.issuers,
            call.callers_per_cta ? count_of(*call.callers_per_cta, "caller")
                                 : "an unknown number of callers"));
    }
    return items;
}

Table occupancy_table(const TmaKernel& kernel) {
    Table table{{"Launch", "CTAs", "Threads", "Own shared bytes", "CTAs per SM", "With donation",
                 "All resident"}};
    for (const tma::Occupancy& row : kernel.occupancy) {
        table.rows.push_back({formatted("line {}", row.place.line), number_or(row.ctas, "unknown"),
                              number_or(row.threads, "unknown"),
                              row.own_bytes_text.empty() ? std::to_string(row.own_bytes)
                                                         : formatted("{} or more", row.own_bytes),
                              std::to_string(row.ctas_per_sm_before),
                              std::to_string(row.ctas_per_sm_after),
                              row.must_be_resident ? "needed" : "not needed"});
    }
    return table;
}

std::string verified_headline(const TmaReport& report) {
    const std::string summary = "Decision: " + verification_summary(*report.verification);
    if (report.diff.empty()) return summary;
    if (report.action == TmaReport::Action::applied) return summary + " The patch was written.";
    if (!report.verification->passed()) return summary + " The file was not changed.";
    return formatted("{} `{} --apply{}` writes the patch.", summary, report.command, report.flags);
}

}  // namespace

std::string tma_headline(const TmaReport& report, const TmaKernel& kernel) {
    const std::string name = "`" + kernel.name + "`";
    if (!kernel.blockers.empty()) {
        const Obstacle& first = kernel.blockers[0];
        return formatted("{} {}. {}{}", name,
                         kernel.state == TmaState::blocked ? "cannot use TMA"
                         : kernel.was_registered ? "registers, but cannot be shown safe or mended"
                                                 : "cannot be patched safely",
                         first.place.line > 0 ? formatted("Line {}: ", first.place.line) : "",
                         first.message);
    }
    if (kernel.state == TmaState::prepared) return name + " already registers, and needs no patch.";
    const bool is_repair = kernel.state == TmaState::repairable;
    if (report.action == TmaReport::Action::assessed) {
        return formatted("{} {}: `{} --patch{}` prints the diff.", name,
                         is_repair ? "registers, and needs a change" : "can be patched for TMA",
                         report.command, report.flags);
    }
    if (report.diff.empty())
        return name + " could be patched, but another of the named kernels cannot.";
    return formatted("{} {}{}. Only --verify shows whether TMA is faster.",
                     report.action == TmaReport::Action::applied
                         ? (is_repair ? "Mended" : "Patched")
                         : (is_repair ? "The diff mends" : "The diff patches"),
                     name, is_repair ? "" : " for TMA");
}

void add_tma_details(Document& document, int level, const TmaReport& report) {
    const std::vector<TmaKernel>& kernels = report.advice.kernels;
    for (const TmaKernel& kernel : kernels) {
        const std::string of = kernels.size() > 1 ? " of " + kernel.name : "";
        document.heading(level, "Report" + of);
        std::vector<std::string> items;
        for (const TmaField& field : tma_fields(report, kernel))
            items.push_back(field.label + ": " + field.text);
        document.list(std::move(items));
        if (!kernel.calls.empty())
            document.heading(level, "Calls" + of + ", once it is registered");
        document.list(call_items(kernel));
        if (kernel.occupancy.empty()) continue;
        document.heading(level, "Occupancy" + of);
        document.table(occupancy_table(kernel));
        document.paragraph(formatted("These are upper bounds for sm_{}: registers may allow fewer.",
                                     std::max(report.advice.target.architecture.value_or(90), 90)));
    }
}

Document tma_document(const TmaReport& report, bool shows_diff) {
    Document document;
    document.heading(1, "TMA for " + report.advice.path);
    if (report.verification) {
        document.paragraph(verified_headline(report));
    } else {
        for (const TmaKernel& kernel : report.advice.kernels)
            document.paragraph(tma_headline(report, kernel));
    }
    add_findings(document, report.advice.findings);
    if (report.verification) document.append(verification_document(*report.verification));
    add_tma_details(document, 2, report);
    if (!shows_diff || report.diff.empty()) return document;
    document.heading(2, "Patch");
    std::vector<std::string> lines;
    for (const std::string_view line : split(trim(report.diff, "\n"), '\n'))
        lines.emplace_back(line.substr(0, line.find('\r')));
    document.code("diff", std::move(lines));
    return document;
}

}  // namespace shmemtune
