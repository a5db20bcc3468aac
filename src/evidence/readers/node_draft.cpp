#include "evidence/readers/node_draft.h"

#include <tuple>

#include "evidence/readers/nic_values.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/format.h"

namespace shmemtune {
namespace {

void check_limit(std::size_t count, std::size_t limit, const char* things, const EvidenceRef& at) {
    if (count <= limit) return;
    throw InputError(at->file, at->line,
                     formatted("more than {} {} on one node, which is the limit", limit, things));
}

}  // namespace

Gpu& NodeDraft::gpu(int index, const EvidenceRef& seen) {
    const auto [entry, added] = gpus.try_emplace(index);
    if (added) entry->second = {.index = index, .seen = seen};
    check_limit(gpus.size(), max_gpus, "GPUs", seen);
    return entry->second;
}

BusGpu& NodeDraft::gpu_on_bus(const std::string& bus_id, const EvidenceRef& seen) {
    const auto [entry, added] = bus_gpus.try_emplace(bus_id);
    if (added) entry->second.gpu = {.seen = seen, .bus_id = {bus_id, seen}};
    check_limit(bus_gpus.size(), max_gpus, "GPUs", seen);
    return entry->second;
}

Nic& NodeDraft::nic(std::string_view name, const EvidenceRef& seen) {
    const auto [entry, added] = nics.try_emplace(device_name(name));
    if (!added) return entry->second;
    check_limit(nics.size(), max_ports, "NICs", seen);
    entry->second = {.name = entry->first, .seen = seen};
    if (const auto family = family_by_name(entry->first)) {
        entry->second.family.learn(*family, inferred_from(seen));
    }
    nics_as_seen.push_back(entry->first);
    return entry->second;
}

Port& NodeDraft::port(Nic& nic, int number, const EvidenceRef& seen) {
    const auto [entry, added] = nic.ports.try_emplace(number);
    if (added) check_limit(++port_count_, max_ports, "ports", seen);
    return entry->second;
}

void NodeDraft::report_dispute(std::string_view what, const EvidenceRef& one,
                               const EvidenceRef& other) {
    if (!disputed_.emplace(what).second) return;
    report({"inputs-disagree",
            Severity::warning,
            formatted("The inputs disagree on {}, so it is taken as unknown.", what),
            "Give the evidence of one node, taken at one time.",
            {one, other}});
}

void NodeDraft::report_hardware_dispute(std::string_view what, const EvidenceRef& one,
                                        const EvidenceRef& other) {
    report_dispute(what, one, other);
    if (node.hardware_dispute) return;
    node.hardware_dispute = {
        "inputs-disagree",
        formatted("{} and {} disagree on {}", one->place(), other->place(), what),
        "give the evidence of one node, taken at one time"};
}

void NodeDraft::report(Finding finding) {
    constexpr int most_alike = 8;
    if (std::ranges::count(node.findings, finding.id, &Finding::id) < most_alike) {
        node.findings.push_back(std::move(finding));
    }
}

void NodeDraft::recognise(std::string_view format) {
    ++recognised_lines_;
    add_once(node.formats, format);
}

void NodeDraft::offer(DeviceListing listing) {
    const auto worth = [](const DeviceListing& one) {
        return std::tuple(one.complete, one.evidence->basis, one.names.size());
    };
    if (!verbs_listing || worth(listing) > worth(*verbs_listing))
        verbs_listing = std::move(listing);
}

void NodeDraft::offer(LoaderCopy copy) {
    constexpr std::size_t most_copies = 64;
    if (loader_copies.size() < most_copies) loader_copies.push_back(std::move(copy));
}

}  // namespace shmemtune
