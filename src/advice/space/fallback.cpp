#include "advice/space/fallback.h"

#include "advice/space/asked_route.h"
#include "advice/space/exports.h"
#include "advice/transport/gates.h"
#include "evidence/log/log_reader.h"
#include "evidence/readers/paste.h"
#include "model/startup_log.h"
#include "nvshmem/faults/fault.h"
#include "support/format.h"

namespace shmemtune::tune {
namespace {

/// What a candidate's settings ask for that NVSHMEM could quietly not give.
struct RouteIntent {
    AskedRoute route;
    std::string named_host;  ///< Empty by default, which on a node without NICs fails harmlessly.
    bool turns_ibgda_off = false;
    std::string handler;  ///< Empty for `auto`.
    std::string tma;      ///< The policy. Empty for DISABLE.

    [[nodiscard]] bool needs_host() const {
        return !named_host.empty() && named_host != "none" && named_host != "staged";
    }
    [[nodiscard]] bool needs_plugin() const {
        return is_gpu_initiated(route.transport()) || needs_host();
    }
};

RouteIntent intent_of(const PlannedSpace& planned, const Candidate& candidate) {
    const Variables settings = environment_of(planned.space, candidate, planned.fixed);
    const auto text = [&](const char* name) { return lower(value_of(settings, name)); };
    RouteIntent intent{route_asked_by(settings), text(variable::remote_transport)};
    intent.turns_ibgda_off = settings.contains(variable::enable_ibgda) && !intent.route.ibgda;
    if (is_gpu_initiated(intent.route.transport())) {
        intent.handler =
            text(intent.route.ibgda ? variable::ibgda_handler : "NVSHMEM_GPUNETIO_NIC_HANDLER");
    }
    if (intent.handler == "auto") intent.handler.clear();
    intent.tma = text("NVSHMEM_TMA_POLICY");
    if (intent.tma == "disable") intent.tma.clear();
    return intent;
}

StartupLog log_in(std::string_view output, const std::string& file) {
    LogReader reader;
    std::size_t number = 0;
    for (const std::string_view raw : split(output, '\n')) {
        std::string line(trim(raw, "\r"));
        remove_terminal_codes(line);
        reader.read(line, file, ++number);
    }
    return reader.log();
}

RouteCheck fell_back_for(std::string why, Citations evidence) {
    return {RouteTaken::fell_back, std::move(why), std::move(evidence)};
}

/// A plugin can print an error of its own and still start.
bool shows_known_loss(const StartupLog& log) {
    return std::ranges::any_of(log.symptoms, [](const Symptom& symptom) {
        const Fault& fault = *all_faults()[symptom.fault];
        return fault.effect <= Effect::lacks_network && !fault.id.ends_with("error-unknown");
    });
}

RouteCheck check_start(Transport transport, const StartupLog& log) {
    const auto& started = log.transports;
    if (started.contains(transport)) return {RouteTaken::as_intended, "", {started.at(transport)}};
    const std::string why = formatted("{} did not start", name_of(transport));
    const Checks failures =
        log_gates(transport == Transport::gpunetio_gdaki ? Transport::gpunetio : transport, log);
    if (!failures.empty() && shows_known_loss(log))
        return fell_back_for(why, failures.front().evidence);
    // At the level that shows the request, a start would show too.
    if (const EvidenceRef& request = log.requested_transport.evidence())
        return fell_back_for(why,
                             {log.lost_transports.empty() ? request : log.lost_transports.front()});
    return {RouteTaken::not_shown, formatted("no line shows that {} started", name_of(transport))};
}

RouteCheck check_handler(const RouteIntent& intent, const StartupLog& log) {
    const bool wants_cpu = intent.handler.starts_with("cpu");
    const std::string why = formatted("the {} rang the NIC's doorbell, not the handler {}",
                                      wants_cpu ? "GPU" : "CPU", intent.handler);
    const Symptom* on_cpu = find_symptom(log, "ibgda-cpu-handler");
    if (!on_cpu) on_cpu = find_symptom(log, "ibgda-no-peer-mapping");
    if (on_cpu && !wants_cpu) return fell_back_for(why, {on_cpu->lines.front()});
    const Fact<std::string>& seen = log.ibgda_handler;
    if (!seen.known() || (!icontains(*seen, "cpu") && !icontains(*seen, "gpu")))
        return {RouteTaken::not_shown, "no line shows the NIC handler"};
    if (icontains(*seen, "cpu") != wants_cpu) return fell_back_for(why, {seen.evidence()});
    return {RouteTaken::as_intended, "", {seen.evidence()}};
}

/// NVSHMEM warns that it turns TMA off only under NVSHMEM_DEBUG, and gives the policy at INFO.
RouteCheck check_tma(const StartupLog& log, std::string_view output, const std::string& file) {
    constexpr auto turned_off = "NVSHMEM turned TMA off";
    for (const char* fault : {"tma-needs-sm90", "tma-policy-invalid"}) {
        if (const Symptom* symptom = find_symptom(log, fault))
            return fell_back_for(turned_off, {symptom->lines.front()});
    }
    if (log.version.known() && !reaches(*log.version, find_setting("NVSHMEM_TMA_POLICY")->first)) {
        return fell_back_for(formatted("NVSHMEM {} has no TMA", log.version->text()),
                             {log.version.evidence()});
    }
    RouteCheck check{RouteTaken::not_shown, "no line shows that TMA is on"};
    std::size_t number = 0;
    for (const std::string_view line : split(output, '\n')) {
        ++number;
        if (!contains(line, "NVSHMEM TMA policy = ")) continue;
        const EvidenceRef place = cite({file, number, std::string(trim(line))});
        if (contains(line, "policy = 0")) return fell_back_for(turned_off, {place});
        if (check.evidence.empty()) check = {RouteTaken::as_intended, "", {place}};
    }
    return check;
}

std::vector<RouteCheck> checks_of(const RouteIntent& intent, const StartupLog& log) {
    std::vector<RouteCheck> checks;
    const Fact<std::string>& requested = log.requested_transport;
    if (!intent.named_host.empty() && requested.known() &&
        !iequals(*requested, intent.named_host)) {
        checks.push_back(fell_back_for(
            formatted("NVSHMEM was given {} and not {}", lower(*requested), intent.named_host),
            {requested.evidence()}));
    }
    if (intent.turns_ibgda_off && log.transports.contains(Transport::ibgda)) {
        checks.push_back(fell_back_for("ibgda started although it was turned off",
                                       {log.transports.at(Transport::ibgda)}));
    }
    if (is_gpu_initiated(intent.route.transport()))
        checks.push_back(check_start(intent.route.transport(), log));
    if (intent.needs_host()) {
        checks.push_back(
            intent.route.host == Transport::none
                ? fell_back_for(formatted("{} names no host transport", intent.named_host), {})
                : check_start(intent.route.host, log));
    }
    if (!intent.handler.empty()) checks.push_back(check_handler(intent, log));
    return checks;
}

/// The baseline's own policy is no candidate's to prove: its timed launches cannot show a loss.
bool brings_tma(const PlannedSpace& planned, const RouteIntent& intent) {
    return !intent.tma.empty() && intent.tma != intent_of(planned, planned.space.baseline()).tma;
}

std::string network_key(const PlannedSpace& planned, const Candidate& candidate) {
    const RouteIntent intent = intent_of(planned, candidate);
    const AskedRoute& route = intent.route;
    std::string key(name_of(route.transport()));
    if (route.ibgda && route.host != Transport::ibrc)
        key += formatted(" beside {}", name_of(route.host));
    if (route.host == Transport::libfabric) {
        const Variables settings = environment_of(planned.space, candidate, planned.fixed);
        if (settings.contains(variable::libfabric_provider))
            key += ", provider " + value_of(settings, variable::libfabric_provider);
    }
    if (!intent.handler.empty()) key += ", NIC handler " + intent.handler;
    return key;
}

}  // namespace

RouteCheck check_route(const PlannedSpace& planned, const Candidate& candidate,
                       std::string_view output, const std::string& log) {
    const RouteIntent intent = intent_of(planned, candidate);
    const bool checks_tma = brings_tma(planned, intent) ||
                            (!intent.tma.empty() && candidate == planned.space.baseline());
    RouteCheck whole{RouteTaken::as_intended};
    if (!is_gpu_initiated(intent.route.transport()) && intent.named_host.empty() &&
        !intent.turns_ibgda_off && !checks_tma)
        return whole;
    const StartupLog startup = log_in(output, log);
    std::vector<RouteCheck> checks = checks_of(intent, startup);
    if (checks_tma) checks.push_back(check_tma(startup, output, log));
    for (const RouteTaken route : {RouteTaken::not_shown, RouteTaken::fell_back}) {
        if (std::ranges::count(checks, route, &RouteCheck::route) > 0) whole.route = route;
    }
    for (const RouteCheck& check : checks) {
        if (check.route != whole.route) continue;
        if (!check.why.empty()) whole.why += (whole.why.empty() ? "" : ", and ") + check.why;
        std::ranges::copy(check.evidence, std::back_inserter(whole.evidence));
    }
    return whole;
}

bool falls_short(const RouteCheck& check, const RouteCheck& baseline) {
    return check.route == RouteTaken::fell_back &&
           !(baseline.route == RouteTaken::fell_back && contains(baseline.why, check.why));
}

bool needs_proof(const PlannedSpace& planned, const Candidate& candidate) {
    const RouteIntent intent = intent_of(planned, candidate);
    return brings_tma(planned, intent) ||
           (intent.needs_plugin() &&
            network_key(planned, candidate) != network_key(planned, planned.space.baseline()));
}

std::string proof_key(const PlannedSpace& planned, const Candidate& candidate) {
    const RouteIntent intent = intent_of(planned, candidate);
    if (!brings_tma(planned, intent)) return network_key(planned, candidate);
    return intent.needs_plugin() ? network_key(planned, candidate) + ", with TMA" : "TMA";
}

Variables proving_environment(Variables environment) {
    environment["NVSHMEM_DEBUG"] = "INFO";
    // A host transport's failure is in this subsystem. ALL would log every call.
    environment["NVSHMEM_DEBUG_SUBSYS"] = "INIT,TRANSPORT";
    environment.erase("NVSHMEM_DEBUG_FILE");
    return environment;
}

}  // namespace shmemtune::tune
