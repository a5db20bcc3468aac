#include <map>

#include "advice/doctor/log/deductions.h"
#include "evidence/readers/nic_values.h"
#include "nvshmem/faults/fault.h"
#include "nvshmem/hca_list.h"
#include "support/add_once.h"

namespace shmemtune {
namespace {

using Names = std::vector<std::string>;
using Symptoms = std::vector<Symptom>;

/// The id of the fault, or none for a device that manages the fabric and is meant to be skipped.
std::string_view reason_to_skip(const std::string& device, bool said_not_mlx5,
                                const Subject& subject) {
    if (device.starts_with("smi")) return "";
    const Nic* nic = subject.node.find_nic(device);
    const auto family = nic && nic->family.known() ? nic->family.get() : family_by_name(device);
    if (family == NicFamily::efa) return "ibgda-on-efa";
    if (family == NicFamily::other) return "nic-not-mlx5";
    // Before 3.4.5, "not an mlx5 device" also meant that the name lacks mlx5.
    const bool has_prefix = subject.release && subject.release->has(Behaviour::hca_prefix);
    return said_not_mlx5 && (contains(device, "mlx5") || has_prefix) ? "devx-unavailable"
                                                                     : "hca-name-prefix";
}

void add_skipped_devices(Symptoms& deduced, const Subject& subject, const StartupLog& log) {
    std::map<std::string_view, Symptom> by_reason;
    for (const bool said_not_mlx5 : {false, true}) {
        const Symptom* skipped =
            find_symptom(log, said_not_mlx5 ? "device-not-mlx5" : "device-skipped");
        if (!skipped) continue;
        const std::string all = join(skipped->values[0], " ");
        for (const std::string_view word : words(all, ", ")) {
            const std::string device(word);
            const std::string_view reason = reason_to_skip(device, said_not_mlx5, subject);
            if (reason.empty()) continue;
            Symptom& symptom = by_reason[reason];
            symptom.values.resize(2);
            add_once(symptom.values[0], device);
            const auto line = std::ranges::find_if(
                skipped->lines, [&](const auto& cited) { return contains(cited->text, device); });
            if (line != skipped->lines.end()) add_once(symptom.lines, *line);
        }
    }
    const bool has_mlx5 = std::ranges::count(log.devices, NicFamily::mlx5, family_by_name) > 0;
    const bool nothing_failed = log.lost_transports.empty() && log.fatal_errors.empty();
    for (auto& [reason, symptom] : by_reason) {
        if (symptom.lines.empty() || (reason == "nic-not-mlx5" && has_mlx5)) continue;
        // So few, with no harm seen, are most likely for storage or management.
        const bool are_spare =
            reason == "hca-name-prefix" && symptom.values[0].size() <= 2 && nothing_failed;
        symptom.fault = fault_index(are_spare ? "device-left-out" : reason);
        std::ranges::sort(symptom.values[0], natural_less);
        symptom.values[1] = {hca_prefix_for(symptom.values[0])};
        deduced.push_back(std::move(symptom));
    }
}

/// The plugin says only that no port is active, whether it had none or was told to take none.
void add_reason_for_no_port(Symptoms& deduced, const StartupLog& log) {
    const Symptom* no_port = find_symptom(log, "no-active-port");
    if (!no_port || !deduced.empty()) return;
    const Symptom* listing = find_symptom(log, "devices-enumerated");
    if (listing && log.devices.empty()) {
        return deduced.push_back(
            {fault_index("no-rdma-device"), {inferred_from(listing->lines[0])}});
    }
    const Symptom* entries = find_symptom(log, "hca-entry-parsed");
    const auto may_exist = [&](const std::string& name) {
        return log.devices.empty() ? family_by_name(name).has_value()
                                   : includes(log.devices, name) || includes(log.devices, "");
    };
    if (entries && std::ranges::none_of(entries->values[0], may_exist)) {
        deduced.push_back(
            {fault_index("hca-list-matches-nothing"), entries->lines, entries->values});
    }
}

/// Its one NIC, by name or else by slot. Empty if it has several, or none is known.
std::string nic_of(const LoggedProcess& process) {
    if (!process.nics.empty()) return process.nics.size() == 1 ? process.nics.front() : "";
    return process.slots.size() == 1 ? "slot " + std::to_string(*process.slots.begin()) : "";
}

std::optional<Symptom> crowding_on(const std::string& host,
                                   const std::vector<const LoggedProcess*>& processes,
                                   const StartupLog& log) {
    // Runs one after the other use the same GPUs and tags again, and count once.
    std::map<std::string, std::set<std::pair<std::optional<int>, std::string>>> users;
    Citations lines;
    bool in_turn = true;
    for (const LoggedProcess* process : processes) {
        if (nic_of(*process).empty()) return std::nullopt;
        if (users[nic_of(*process)].emplace(process->gpu, process->tag).second && lines.size() < 8)
            lines.push_back(process->evidence);
        in_turn &= process->takes_slots_in_turn && process->slots == std::set{0};
    }
    const auto& [first, its_users] = *users.begin();
    Symptom symptom{fault_index("all-pes-on-one-nic"),
                    lines,
                    {{std::to_string(its_users.size())}, {host}, {first}}};
    if (users.size() == 1 && its_users.size() > 1 && in_turn) return symptom;

    Names idle = log.offered_nics;
    std::erase_if(idle, [&](const std::string& nic) { return users.contains(nic); });
    // Two GPUs can rightly share the NIC on their switch. A slot line shows that there are others.
    constexpr std::size_t too_many = 4;
    const bool has_others = !idle.empty() || !processes.front()->slots.empty();
    if (users.size() == 1 && its_users.size() >= too_many && has_others &&
        log.offered_nics.size() != 1) {
        symptom.fault = fault_index("one-nic-for-all");
        return symptom;
    }
    Names shared;
    for (const auto& [nic, sharers] : users) {
        if (sharers.size() > 1 && includes(log.offered_nics, nic)) shared.push_back(nic);
    }
    // Fewer idle ones are likely those for storage.
    if (shared.size() < 2 || idle.size() < shared.size()) return std::nullopt;
    return Symptom{fault_index("nics-shared-and-idle"), lines, {{host}, shared, idle}};
}

void add_crowding(Symptoms& deduced, const StartupLog& log) {
    std::map<std::string, std::vector<const LoggedProcess*>> by_host;
    for (const LoggedProcess& process : log.processes) {
        if (!process.slots.empty() || !process.nics.empty())
            by_host[process.host].push_back(&process);
    }
    std::optional<Symptom> first;
    for (const auto& [host, processes] : by_host) {
        auto symptom = crowding_on(host, processes, log);
        if (!symptom) continue;
        if (!first) first = std::move(symptom);
        first->hosts.insert(host);
    }
    if (first) deduced.push_back(std::move(*first));
}

}  // namespace

std::vector<Symptom> deduce_nic_faults(const Subject& subject, const StartupLog& log) {
    Symptoms deduced;
    add_skipped_devices(deduced, subject, log);
    add_reason_for_no_port(deduced, log);
    add_crowding(deduced, log);
    return deduced;
}

}  // namespace shmemtune
