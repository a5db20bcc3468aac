#include "views/advise_view.h"

#include "views/doctor_view.h"
#include "views/exports.h"
#include "views/fleet_view.h"
#include "views/nics_view.h"
#include "views/node_figure.h"
#include "views/prose.h"
#include "views/transport_view.h"

namespace shmemtune {

namespace {

void add_tma_section(Document& document, const TmaReport* tma) {
    if (tma == nullptr) return;
    document.heading(2, "TMA");
    for (const TmaKernel& kernel : tma->advice.kernels)
        document.paragraph(tma_headline(*tma, kernel));
    document.list(list_findings(tma->advice.findings));
    add_tma_details(document, 3, *tma);
}

/// The doctor's in full, then those of the later stages.
void add_all_findings(Document& document, const Advice& advice) {
    const Findings& diagnosed = advice.doctor->findings;
    if (!diagnosed.empty()) document.heading(2, "Doctor");
    add_diagnosis(document, 3, diagnosed);
    Findings later = advice.findings;
    std::erase_if(later, [&](const Finding& finding) {
        return std::ranges::count(diagnosed, finding.message, &Finding::message) > 0;
    });
    add_findings(document, later);
}

}  // namespace

Document advise_document(const Advice& advice, const Job& job) {
    return advise_document_with(advice, job, nullptr);
}

Document advise_document_with(const Advice& advice, const Job& job, const TmaReport* tma) {
    const TransportAdvice& transport = *advice.transport;
    const NicAdvice& nics = *advice.nics;
    Document document;
    document.heading(1, "NVSHMEM advice");
    if (transport.withheld && transport.withheld->id == "no-gpu") {
        document.paragraph("The advice is " + transport_headline(transport));
        add_scope(document, advice.fleet, true);
        add_all_findings(document, advice);
        add_tma_section(document, tma);
        return document;
    }
    document.list({"Doctor: " + doctor_headline(*advice.doctor),
                   "Transport: " + transport_headline(transport), "NICs: " + nics_headline(nics)});
    add_scope(document, advice.fleet, job.on_target);
    add_mapping_figure(document, advice.fleet.example(), nics);
    add_all_findings(document, advice);

    document.heading(2, "Transport");
    add_transport_reasons(document, 3, transport, job);

    Document about_nics;
    add_nic_reasons(about_nics, 3, nics, advice.fleet.example());
    if (!about_nics.blocks().empty()) document.heading(2, "NICs");
    document.append(about_nics);

    add_tma_section(document, tma);

    document.heading(2, "Exports");
    if (nics.delivery && nics.delivery->kind == Delivery::Kind::per_rank) {
        document.paragraph(
            "`shmemtune nics` also prints the per-rank settings as shell, and as Python for vLLM "
            "and Ray.");
    }
    add_exports(document, &transport, &nics);
    add_answers_by_group(document, advice);
    return document;
}

}  // namespace shmemtune
