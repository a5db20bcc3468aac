#include "evidence/log/transport_evidence.h"

#include "evidence/log/launcher_prefix.h"

namespace shmemtune {
namespace {

constexpr std::size_t most_versions = 16;

/// Without a citation for each of a thousand ranks that say the same.
void learn_once(Fact<std::string>& fact, std::string_view value, LogEntry& entry) {
    if (!fact.disputed() && !(fact.known() && iequals(*fact, value)))
        fact.learn(std::string(value), entry.cite());
}

}  // namespace

/// Another rank's text can cut a name short or run on from it, so a real name outweighs any other.
void TransportEvidence::note_request(std::string_view name, LogEntry& entry) {
    const auto in_name = [](char c) { return is_name_character(c) || c == '-' || c == '"'; };
    const auto transport = parse_name<Transport>(name);
    if (transport && !is_gpu_initiated(*transport)) {
        learn_once(log_.requested_transport, name, entry);
    } else if (!name.empty() && std::ranges::all_of(name, in_name)) {
        learn_once(unknown_request_, name, entry);
    }
}

/// The banner ends its line, and prose that names a release goes on.
void TransportEvidence::note_version(LogEntry& entry, const PatternMatch& match) {
    const std::string_view rest = split_repeat_mark(entry.raw().substr(match.end)).text;
    const auto version = parse_version(match.values[0]);
    if (!version || !version->patch || match.values[0].ends_with('.')) return;
    if (rest.empty() && log_.versions.size() < most_versions)
        log_.versions.try_emplace(*version, entry.cite());
}

void TransportEvidence::note_start(Transport transport, LogEntry& entry) {
    if (!log_.transports.contains(transport)) log_.transports[transport] = entry.cite();
}

/// One shared GPU is enough, whatever the other PEs say.
void TransportEvidence::note_sharing(bool shared, LogEntry& entry) {
    if (!log_.shares_gpu.is(true) && !log_.shares_gpu.is(shared))
        log_.shares_gpu = {shared, entry.cite()};
}

void TransportEvidence::note_release_since(const Version& version, LogEntry& entry) {
    if (log_.oldest_possible.value_or({}) < version)
        log_.oldest_possible = {version, inferred_from(entry.cite())};
}

void TransportEvidence::read(LogMeaning meaning, LogEntry& entry, const PatternMatch& match) {
    using enum LogMeaning;
    const std::string_view value = match.value_count > 0 ? trim(match.values[0], " .") : "";
    switch (meaning) {
        case version: note_version(entry, match); break;
        case wording_of_3_7: note_release_since({3, 7, 0}, entry); break;
        case wording_of_3_8: note_release_since({3, 8, 0}, entry); break;
        case transport_requested: note_request(split_repeat_mark(value).text, entry); break;
        case transport_started:
            if (const auto transport = parse_name<Transport>(value)) {
                note_start(*transport, entry);
                if (transport != Transport::ibgda) note_request(value, entry);
            }
            break;
        case ibgda_started: note_start(Transport::ibgda, entry); break;
        case gdaki_started: note_start(Transport::gpunetio_gdaki, entry); break;
        case remote_init_failed:
        case named_init_failed:
            if (const auto transport = parse_name<Transport>(value)) {
                failed_to_start_.insert(*transport);
                if (meaning == remote_init_failed) note_request(value, entry);
            }
            last_to_complain_.reset();
            break;
        case connect_failed: failed_to_connect_.insert(last_to_complain_); break;
        case ibgda_handler: learn_once(log_.ibgda_handler, value, entry); break;
        case srun_pmi: learn_once(log_.srun_pmi, value, entry); break;
        case libfabric_provider: learn_once(log_.libfabric_provider, value, entry); break;
        case gpu_team:
            if (const auto size = parse_count(value)) note_sharing(*size > 1, entry);
            break;
        case mpg_limited:
        case mpg_full: note_sharing(true, entry); [[fallthrough]];
        case waits_supported:
            if (!log_.limited_mpg.is(true))
                log_.limited_mpg = {meaning == mpg_limited, entry.cite()};
            break;
        case gpu_shared: note_sharing(true, entry); break;
        case uses_deepep:
            if (!log_.deepep) log_.deepep = entry.cite();
            break;
        default: break;
    }
}

StartupLog TransportEvidence::conclude() const {
    StartupLog log = log_;
    for (const auto& [version, evidence] : log.versions) log.version.learn(version, evidence);
    if (!log.requested_transport.evidence()) log.requested_transport = unknown_request_;
    std::set<Transport> lost = failed_to_start_;
    for (const auto& blamed : failed_to_connect_) {
        if (blamed && log.transports.contains(*blamed)) {
            lost.insert(*blamed);
            continue;
        }
        // It could be any of them, so none is proved.
        for (const auto& [transport, evidence] : log.transports) lost.insert(transport);
    }
    if (lost.contains(Transport::gpunetio)) lost.insert(Transport::gpunetio_gdaki);
    for (const Transport transport : lost) log.transports.erase(transport);
    return log;
}

}  // namespace shmemtune
