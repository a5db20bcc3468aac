#include "evidence/log/process_evidence.h"

#include <utility>

#include "model/node.h"
#include "support/add_once.h"

namespace shmemtune {
namespace {

constexpr std::size_t most_processes = 1 << 16;
constexpr std::size_t most_list_entries = 1 << 20;
constexpr std::size_t most_nics_each = 32;
constexpr std::size_t longest_name = 64;

template <typename T, typename Value>
void agree(std::map<int, std::optional<T>>& entries, int key, const Value& value) {
    const auto [entry, added] = entries.try_emplace(key, T(value));
    if (!added && entry->second != value) entry->second.reset();
}

}  // namespace

std::optional<std::string> ProcessEvidence::DeviceLists::name_in(int slot) const {
    const auto device = device_of_slot.find(slot);
    if (device == device_of_slot.end() || !device->second) return std::nullopt;
    const auto name = name_of_device.find(*device->second);
    return name == name_of_device.end() ? std::nullopt : name->second;
}

LoggedProcess* ProcessEvidence::process_of(LogEntry& entry) {
    const LogLine& line = entry.line();
    if (!line.pid || processes_.size() == most_processes) return nullptr;
    const std::string host(line.host.substr(0, longest_name));
    LoggedProcess& process = processes_[{host, *line.pid}];
    if (!process.pid)
        process = {.host = host, .pid = line.pid, .tag = line.source, .evidence = entry.cite()};
    // It is 0 until the program has picked a GPU.
    if (process.gpu.value_or(0) == 0) process.gpu = line.gpu;
    return &process;
}

void ProcessEvidence::read_list(LogMeaning meaning, LogEntry& entry, int index,
                                std::string_view value) {
    if (std::cmp_greater(index, max_ports) || value.size() > longest_name ||
        list_entries_ == most_list_entries) {
        return;
    }
    ++list_entries_;
    DeviceLists& lists = lists_[entry.line().source];
    if (meaning == LogMeaning::device_listed) {
        agree(lists.name_of_device, index, value);
    } else if (const auto device = parse_count(value)) {
        agree(lists.device_of_slot, index, *device);
    }
}

void ProcessEvidence::read(LogMeaning meaning, LogEntry& entry, const PatternMatch& match) {
    using enum LogMeaning;
    const auto number = parse_count(match.values[0]);
    if (!number) return;
    if (meaning == device_listed || meaning == slot_listed) {
        read_list(meaning, entry, *number, match.values[1]);
    } else if (meaning == nic_used && nics_used_.size() < most_processes) {
        auto& nics = nics_used_[*number];
        const std::string_view name = match.values[1].substr(0, longest_name);
        if (nics.size() < most_nics_each) add_once(nics, name);
    } else if (meaning == perftest_pe && perftest_processes_.size() < most_processes) {
        perftest_processes_.push_back(
            {.tag = entry.line().source, .pe = number, .evidence = entry.cite()});
    } else if (meaning == pe_of_process || meaning == slot_picked || meaning == slot_in_turn) {
        LoggedProcess* process = process_of(entry);
        if (process && meaning == pe_of_process) process->pe = number;
        if (!process || meaning == pe_of_process || process->slots.size() == most_nics_each) return;
        if (process->slots.empty()) process->evidence = entry.cite();
        process->slots.insert(*number);
        process->takes_slots_in_turn = meaning == slot_in_turn;
    }
}

void ProcessEvidence::name_nics(LoggedProcess& process) const {
    const auto found = lists_.find(process.tag);
    if (found == lists_.end()) return;
    const DeviceLists& lists = found->second;
    // With one slot there is no choice, and no line.
    const bool has_one = process.slots.empty() && lists.device_of_slot.size() == 1;
    for (const int slot : has_one ? std::set{0} : process.slots) {
        const auto name = lists.name_in(slot);
        if (name) add_once(process.nics, *name);
        if (name) continue;
        // Where the lists differ, one slot number is not one NIC.
        const auto device = lists.device_of_slot.find(slot);
        if (device != lists.device_of_slot.end() && !device->second) process.slots.clear();
        return process.nics.clear();
    }
}

/// A rank's cut-off text can run into the host name that starts another's line.
std::vector<LoggedProcess> ProcessEvidence::distinct_processes() const {
    auto processes = processes_;
    for (const auto& [id, process] : processes_) {
        for (std::size_t cut = 1; cut < process.host.size(); ++cut) {
            const auto real = processes.find({process.host.substr(cut), id.second});
            if (real == processes.end()) continue;
            if (!real->second.pe) real->second.pe = process.pe;
            real->second.slots.insert(process.slots.begin(), process.slots.end());
            processes.erase(id);
            break;
        }
    }
    std::vector<LoggedProcess> distinct;
    for (auto& [id, process] : processes) distinct.push_back(std::move(process));
    return distinct;
}

void ProcessEvidence::conclude(StartupLog& log) const {
    log.nics_of_pe = nics_used_;
    std::map<int, int> claims;
    log.processes = distinct_processes();
    for (const LoggedProcess& process : log.processes) {
        if (process.pe) ++claims[*process.pe];
    }
    for (LoggedProcess& process : log.processes) {
        name_nics(process);
        // Several NVSHMEM jobs in one log each have a PE 0.
        if (!process.pe || claims[*process.pe] > 1) continue;
        if (nics_used_.contains(*process.pe)) process.nics = nics_used_.at(*process.pe);
        if (!log.transports.empty() && !process.nics.empty())
            log.nics_of_pe.try_emplace(*process.pe, process.nics);
    }
    if (claims.empty()) std::ranges::copy(perftest_processes_, std::back_inserter(log.processes));

    std::set<std::string> offered;
    DeviceLists all;
    for (const auto& [tag, lists] : lists_) {
        for (const auto& [slot, device] : lists.device_of_slot) {
            if (const auto name = lists.name_in(slot)) offered.insert(*name);
        }
        for (const auto& [device, name] : lists.name_of_device)
            agree(all.name_of_device, device, name.value_or(""));
    }
    log.offered_nics = {offered.begin(), offered.end()};
    std::ranges::sort(log.offered_nics, natural_less);
    for (const auto& [device, name] : all.name_of_device) log.devices.push_back(name.value_or(""));
}

}  // namespace shmemtune
