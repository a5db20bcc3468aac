#include "views/advise_view.h"

#include "views/exports.h"
#include "views/nics_view.h"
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
        document.paragraph(scope_of(advice.nodes, true));
        add_findings(document, advice.findings);
        add_tma_section(document, tma);
        return document;
    }
    document.list({"Transport: " + transport_headline(transport), "NICs: " + nics_headline(nics)});
    document.paragraph(scope_of(advice.nodes, job.on_target));
    add_findings(document, advice.findings);

    document.heading(2, "Transport");
    add_transport_reasons(document, 3, transport, job);

    Document about_nics;
    add_nic_reasons(about_nics, 3, nics, advice.nodes.front());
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
    return document;
}

}  // namespace shmemtune
