#include "views/nics_view.h"

#include "support/format.h"
#include "support/phrases.h"
#include "views/exports.h"
#include "views/fleet_view.h"
#include "views/mapping_table.h"
#include "views/node_figure.h"
#include "views/prose.h"
#include "views/rank_wrappers.h"

namespace shmemtune {
namespace {

using Items = std::vector<std::string>;

/// What NVSHMEM picks: the columns to show, and a sentence for each pick that has none.
struct Picked {
    std::vector<OtherMapping> columns;
    Items remarks;

    void add(const std::string& title, const std::vector<Prediction>& predictions) {
        const bool modes_agree = std::ranges::all_of(predictions, [&](const Prediction& one) {
            return one.reason == predictions.front().reason &&
                   same_ports(one.mapping, predictions.front().mapping);
        });
        for (const Prediction& one : predictions) {
            const std::string label = modes_agree ? title : formatted("{}, {}", title, one.mode);
            if (one.outcome == NicChoice::Outcome::chosen) columns.push_back({label, &one.mapping});
            if (one.outcome == NicChoice::Outcome::fails)
                remarks.push_back(
                    formatted("{}: the transport does not start, since {}.", label, one.reason));
            if (one.outcome == NicChoice::Outcome::unknown)
                remarks.push_back(
                    formatted("{}: NVSHMEM's choice is not known, since {}.", label, one.reason));
            if (modes_agree) break;
        }
    }
};

/// "Worst distance PXB, total 8", with the matrix lines that it rests on.
std::string distance_summary(const NicAdvice& advice) {
    Distance worst = Distance::pix;
    int total = 0;
    Citations evidence;
    for (std::size_t pe = 0; pe < advice.mapping.size(); ++pe) {
        for (const PortId& id : advice.mapping[pe]) {
            const auto distance = advice.gpus[pe]->distance_to(id.hca);
            worst = std::max(worst, *distance);
            total += static_cast<int>(*distance);
            evidence.push_back(distance.evidence());
        }
    }
    return formatted(
        "The worst distance is {} and the total is {}, counting PIX 0, PXB 1, PHB 2, NODE 3 and "
        "SYS 4{}.",
        name_of(worst), total, cited(evidence));
}

void add_mapping(Document& document, int level, const NicAdvice& advice, const Node& node) {
    Picked picked;
    picked.add("Default", advice.by_default.empty() ? advice.current : advice.by_default);
    if (!advice.by_default.empty()) picked.add("Your settings", advice.current);
    if (advice.mapping.empty() && picked.columns.empty()) return;

    document.heading(level, advice.missing.empty() ? "Mapping" : "Mapping (conditional)");
    document.table(mapping_table(node, advice.gpus, advice.mapping, picked.columns));
    if (!advice.mapping.empty()) document.paragraph(distance_summary(advice));
    if (!picked.columns.empty()) {
        const auto release = release_of(node);
        document.paragraph(formatted(
            "The last {} what {} picks by itself for {}, modelled from its source.",
            picked.columns.size() == 1 ? "column is"
                                       : formatted("{} columns are", picked.columns.size()),
            release ? "NVSHMEM " + release->version().text() : "every release of NVSHMEM",
            name_of(advice.transport.value_or(Transport::ibrc))));
    }
    document.list(picked.remarks);
    if (advice.several_each.empty()) return;
    document.paragraph("That is `--ports subset`. With `--ports all`:");
    document.table(mapping_table(node, advice.gpus, advice.several_each));
}

Items exclusions(const NicAdvice& advice) {
    struct Group {
        std::string reason;
        Items ports;
        Citations evidence;
    };
    std::vector<Group> groups;
    for (const ExcludedPort& port : advice.ports.excluded) {
        auto group = std::ranges::find(groups, port.reason, &Group::reason);
        if (group == groups.end()) group = groups.insert(group, {port.reason});
        group->ports.push_back(port.id.text());
        group->evidence.push_back(port.evidence);
    }
    Items items;
    for (const Group& group : groups) {
        items.push_back(formatted("{} {} excluded: {}{}.", join(group.ports, ", "),
                                  group.ports.size() == 1 ? "is" : "are", group.reason,
                                  cited(group.evidence)));
    }
    Items spare;
    for (const NodePort& at : advice.ports.eligible) {
        if (std::ranges::none_of(advice.mapping,
                                 [&](const auto& own) { return includes(own, at.id); }))
            spare.push_back(at.id.text());
    }
    if (!spare.empty())
        items.push_back(formatted("{} {} eligible, but not in the mapping.", join(spare, ", "),
                                  spare.size() == 1 ? "is" : "are"));
    return items;
}

void add_missing(Document& document, const NicAdvice& advice) {
    if (advice.missing.size() < 2) return;
    Items items;
    for (const MissingFact& missing : advice.missing) items.push_back(explain(missing));
    document.paragraph("The exports wait for all of these:");
    document.list(std::move(items));
}

void add_slots(Document& document, const Delivery& delivery) {
    if (delivery.slots.empty()) return;
    Items slots;
    for (const PortId& id : delivery.slots)
        slots.push_back(formatted("{}={}", slots.size(), id.text()));
    const std::size_t each = delivery.mapping.front().size();
    document.heading(2, "Expanded-Slot Interpretation");
    document.paragraph(formatted(
        "NVSHMEM expands the exports to the slots {}. Local PE P takes {}.", join(slots, ", "),
        each == 1 ? formatted("slot P mod {}", slots.size())
                  : formatted("{0} slots, from {0} x P", each)));
}

void add_wrappers(Document& document, const NicAdvice& advice) {
    document.paragraph(
        "Without shmemtune on the nodes, have the launcher start this script before the program:");
    document.code("sh", shell_wrapper(*advice.delivery));
    const auto python = python_wrapper(*advice.delivery, advice.gpus);
    if (python.empty()) return;
    document.paragraph(
        "vLLM and Ray start their own workers. There, each worker finds its NICs by its GPU's bus "
        "id:");
    document.code("python", python);
}

}  // namespace

std::string nics_headline(const NicAdvice& advice, bool rest_is_listed) {
    if (!advice.missing.empty()) {
        const std::size_t more = rest_is_listed ? advice.missing.size() - 1 : 0;
        return formatted("{} withheld. {}{}", advice.mapping.empty() ? "mapping" : "exports",
                         explain(advice.missing.front()),
                         more == 0 ? ""
                                   : formatted(" {} missing too, listed below.",
                                               more == 1 ? "One more fact is"
                                                         : formatted("{} more facts are", more)));
    }
    if (!advice.delivery) return "nothing to set. " + advice.nothing_to_map;
    switch (advice.delivery->kind) {
        case Delivery::Kind::by_default:
            return advice.delivery->exports.empty()
                       ? "the default is already best. Set nothing."
                       : "the default is already best. Remove your NIC settings.";
        case Delivery::Kind::environment:
            return advice.current_is_best
                       ? "your settings already give a best mapping. The exports below state it."
                       : "use the exports below, which give the best mapping.";
        case Delivery::Kind::per_rank: break;
    }
    return "give each rank its own NICs, with `shmemtune exec`.";
}

void add_nic_reasons(Document& document, int level, const NicAdvice& advice, const Node& node) {
    add_missing(document, advice);
    add_mapping(document, level, advice, node);
    const Items excluded = exclusions(advice);
    if (!excluded.empty()) document.heading(level, "Ports left out");
    document.list(excluded);
}

Document nics_document(const Advice& advice, const Job& job) {
    const NicAdvice& nics = *advice.nics;
    Document document;
    document.set_title("NICs for NVSHMEM");
    document.paragraph("Resolution: " + nics_headline(nics));
    add_scope(document, advice.fleet, job.on_target);
    add_missing(document, nics);
    add_mapping_figure(document, advice.fleet.example(), nics);
    add_mapping(document, 2, nics, advice.fleet.example());
    add_answers_by_group(document, advice);
    if (nics.delivery) {
        add_slots(document, *nics.delivery);
        document.heading(2, "Exact Exports");
        add_exports(document, nullptr, &nics);
        if (nics.delivery->kind == Delivery::Kind::per_rank) add_wrappers(document, nics);
    }
    Items caveats = list_findings(advice.findings);
    std::ranges::move(exclusions(nics), std::back_inserter(caveats));
    if (!caveats.empty()) document.heading(2, "Exclusions and Caveats");
    document.list(std::move(caveats));
    if (!nics.delivery) return document;
    document.heading(2, "Validation");
    document.paragraph(
        "Start the job once with `NVSHMEM_DEBUG=INFO NVSHMEM_DEBUG_SUBSYS=INIT,TRANSPORT,TOPO`, "
        "and compare the device that each PE logs with the mapping. The mapping is the nearest; "
        "only a measurement shows that it is faster.");
    return document;
}

}  // namespace shmemtune
