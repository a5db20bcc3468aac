#include "advice/doctor/node/check_groups.h"
#include "advice/doctor/node/network.h"
#include "nvshmem/variables.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/shell.h"

namespace shmemtune {
namespace {

constexpr auto tma_policy = "NVSHMEM_TMA_POLICY";
constexpr auto logical_endpoints = "NVSHMEM_ENABLE_LOGICAL_ENDPOINT";

std::string copy_text(const OtherInstallation& copy) {
    return copy.version ? formatted("{} in {}", copy.version->text(), copy.prefix) : copy.prefix;
}

/// Whether NVSHMEM_HOME, its like or `--prefix` names this copy, or another of its release.
bool is_asked_for(const OtherInstallation& copy, const Subject& subject) {
    const Installation& nvshmem = subject.node.software.nvshmem;
    const bool is_named =
        nvshmem.found_by.starts_with("NVSHMEM_") || nvshmem.found_by == "--prefix";
    if (is_named && copy.version && nvshmem.version.is(*copy.version)) return true;
    const std::string home = subject.settings.text("NVSHMEM_HOME").value_or("");
    return !home.empty() &&
           copy.prefix.starts_with(home.ends_with('/') ? home + "lib" : home + "/lib");
}

Findings check_copies(const Subject& subject) {
    const Installation& nvshmem = subject.node.software.nvshmem;
    const auto& copies = nvshmem.on_loader_path;
    if (copies.empty()) return {};
    const OtherInstallation& first = copies.front();
    // NVSHMEM_HOME and its like name the one that programs are built against.
    const bool hides_own = nvshmem.found_by.starts_with("NVSHMEM_") && nvshmem.prefix.known() &&
                           first.version && nvshmem.version.known() &&
                           *first.version != *nvshmem.version;
    if (copies.size() == 1 && !hides_own) return {};
    std::vector<std::string> others;
    Finding finding{.severity = hides_own ? Severity::warning : Severity::note,
                    .evidence = {first.evidence},
                    .needs = Needs::no_privilege};
    for (const OtherInstallation& copy : std::span(copies).subspan(1)) {
        others.push_back(copy_text(copy));
        if (copy.evidence->place() != first.evidence->place())
            finding.evidence.push_back(copy.evidence);
        const bool may_differ = copy.version && first.version
                                    ? *copy.version != *first.version
                                    : copy.evidence->basis != Basis::inferred;
        if (may_differ) finding.severity = Severity::warning;
    }
    if (!hides_own && is_asked_for(first, subject)) finding.severity = Severity::note;
    finding.message = formatted(
        "The loader finds NVSHMEM {}{}{}{}. A program that was built against one release and loads "
        "another's library or plugins stops with a version mismatch.",
        first.version ? "" : "in ", copy_text(first),
        others.empty() ? "" : formatted(", ahead of {}", list_of(others)),
        hides_own ? formatted(", but {} names {}", nvshmem.found_by, nvshmem.version->text()) : "");
    finding.fix =
        "Leave only the one that the program was built against on LD_LIBRARY_PATH, or put it "
        "first and name it in NVSHMEM_HOME. `ldd PROGRAM` shows which it takes.";
    finding.commands = {hides_own
                            ? formatted("export LD_LIBRARY_PATH={}:\"$LD_LIBRARY_PATH\"",
                                        shell_quote(*nvshmem.prefix + "/lib"))
                            : "echo \"$LD_LIBRARY_PATH\"; /sbin/ldconfig -p | grep nvshmem_host"};
    return {finding};
}

/// Null unless TMA is asked for, of a release that may have it.
const Setting* tma_request(const Subject& subject) {
    const Setting* policy = subject.settings.find(tma_policy);
    const bool has_tma = !subject.release || subject.release->version().at_least({3, 7});
    return policy && has_tma && is_one_of(policy->value, {"ENABLE", "FORCE"}) ? policy : nullptr;
}

bool is_release(const Subject& subject, int minor) {
    return subject.release && subject.release->version().major == 3 &&
           subject.release->version().minor == minor;
}

/// Whether the GPU is shown to be older than sm_<major>0.
bool is_older_than(const Gpu& gpu, int major) {
    if (const auto capability = parse_version(gpu.compute_capability.value_or("")))
        return capability->major < major;
    return is_model(gpu,
                    {"V100", " A100", " A800", " A10", " A30", " A40", " L4", " L20", " T4"}) ||
           (major > 9 && is_model(gpu, {"H100", "H200", "H800", " H20"}));
}

Findings check_tma_hardware(const Subject& subject) {
    const Setting* policy = tma_request(subject);
    if (!policy) return {};
    auto gpus = gpus_in_use(subject);
    std::erase_if(gpus, [](const Gpu* gpu) { return !is_older_than(*gpu, 9); });
    if (gpus.empty()) return {};
    const bool is_forced = iequals(policy->value, "FORCE");
    return {{.severity = is_forced && subject.release ? Severity::error : Severity::warning,
             .message = formatted("TMA needs sm_90 or newer, which {} {} not. With {}={}, {}.",
                                  gpus_named(gpus), gpus.size() == 1 ? "is" : "are", tma_policy,
                                  policy->value,
                                  is_forced ? "NVSHMEM refuses to start" : "NVSHMEM turns TMA off"),
             .fix = "Unset it on these GPUs.",
             .evidence = {policy->evidence, gpus.front()->compute_capability.known()
                                                ? gpus.front()->compute_capability.evidence()
                                                : gpus.front()->name.evidence()},
             .commands = subject.commands_to_set({}, {tma_policy}),
             .needs = Needs::no_privilege}};
}

const Setting* endpoint_request(const Subject& subject) {
    const Setting* setting = subject.settings.find(logical_endpoints);
    const bool has_them = !subject.release || subject.release->version().at_least({3, 7});
    return setting && !setting->uncertain && has_them && subject.settings.flag(logical_endpoints)
               ? setting
               : nullptr;
}

Findings check_endpoints_have_tma(const Subject& subject) {
    const Setting* endpoints = endpoint_request(subject);
    const Setting* policy = subject.settings.find(tma_policy);
    if (!endpoints || tma_request(subject) || (policy && policy->uncertain)) return {};
    return {{.severity = Severity::warning,
             .message = formatted("{} is on, but TMA is off. Logical endpoints (CFT) work only "
                                  "through TMA, so no transfer uses them.",
                                  logical_endpoints),
             .fix =
                 "Turn TMA on, and have the kernels give NVSHMEM shared memory, which `shmemtune "
                 "tma` adds.",
             .evidence = {endpoints->evidence, policy ? policy->evidence : nullptr},
             .commands = subject.commands_to_set({{tma_policy, "ENABLE"}}),
             .needs = Needs::no_privilege}};
}

Findings check_endpoints_are_built(const Subject& subject) {
    const Setting* endpoints = endpoint_request(subject);
    if (!endpoints) return {};
    const auto& cft = subject.node.software.nvshmem.cft;
    const auto gpus = gpus_in_use(subject);
    const bool is_too_old = !gpus.empty() && is_older_than(*gpus.front(), 10);
    if (!cft.is(false) && !is_too_old) return {};
    return {
        {.severity = Severity::warning,
         .message = formatted(
             "{} is on, but {}, so no transfer uses a logical endpoint.", logical_endpoints,
             is_too_old ? "the GPUs are older than sm_100" : "this NVSHMEM was built without CFT"),
         .fix = "Unset it. It needs a build with NVSHMEM_CFT_HANDLES_SUPPORT=ON, which no pip "
                "wheel is, CUDA 13.3 and sm_100 or newer.",
         .evidence = {endpoints->evidence, is_too_old ? gpus.front()->seen : cft.evidence()},
         .commands = subject.commands_to_set({}, {logical_endpoints}),
         .needs = Needs::no_privilege}};
}

/// `condition` is what makes the release's fault bite.
Finding with_upgrade(const Subject& subject, std::string message, const Version& fixed_in,
                     const EvidenceRef& condition) {
    return {.severity = Severity::warning,
            .message = std::move(message),
            .fix = formatted("Move to NVSHMEM {} or later, and rebuild the program against it. For "
                             "CUDA 13, the wheel's name ends in cu13.",
                             fixed_in.text()),
            .evidence = {subject.node.software.nvshmem.version.evidence(), condition},
            .commands = {formatted("pip install 'nvidia-nvshmem-cu12>={}'", fixed_in.text())},
            .needs = Needs::no_privilege};
}

Findings check_cft_scan(const Subject& subject) {
    const Setting* policy = tma_request(subject);
    const auto& cft = subject.node.software.nvshmem.cft;
    const auto gpus = gpus_in_use(subject);
    if (!policy || !is_release(subject, 8) || !cft.is(true) ||
        (!gpus.empty() && is_older_than(*gpus.front(), 10)))
        return {};
    Finding finding = with_upgrade(
        subject,
        "TMA is on in a build of NVSHMEM 3.8 with CFT. On sm_100 and newer, each thread's quiet or "
        "fence in a registered CTA then reads all 32 handle slots, even with logical endpoints "
        "off. That cost 2.6 us a round in NVSHMEM issue 138.",
        {3, 9, 1}, cft.evidence());
    finding.fix += " Or build 3.8 with NVSHMEM_CFT_HANDLES_SUPPORT=OFF.";
    finding.evidence.push_back(policy->evidence);
    return {finding};
}

Findings check_staging(const Subject& subject) {
    const Setting* policy = tma_request(subject);
    const auto gpus = gpus_in_use(subject);
    if (!policy || !is_release(subject, 8) || subject.release->version().patch.value_or(0) != 0 ||
        (!gpus.empty() && is_older_than(*gpus.front(), 9)))
        return {};
    return {with_upgrade(subject,
                         "TMA is on, and NVSHMEM 3.8.0's staging of puts and gets through shared "
                         "memory was up to 44% slower on an H100 than that of 3.7.2 or 3.9.1.",
                         {3, 9, 1}, policy->evidence)};
}

Findings check_address_handle(const Subject& subject) {
    if (!is_release(subject, 4) || route_of(subject).device != Transport::ibgda) return {};
    const NodePorts ports = live_ports(subject);
    const EvidenceRef roce =
        !ports.empty() && ports.front().port->link_layer.is(LinkLayer::ethernet)
            ? ports.front().port->link_layer.evidence()
        : subject.job.fabric.is(Fabric::roce) ? subject.job.fabric.evidence()
                                              : nullptr;
    if (!roce) return {};
    Finding finding = with_upgrade(subject,
                                   "On RoCE, the IBGDA of NVSHMEM 3.4 passes the kernel an "
                                   "ibv_ah_attr that is partly uninitialised.",
                                   {3, 5, 19}, roce);
    // It depends on the build and the kernel, and a log would have shown it.
    if (subject.job.log) finding.severity = Severity::note;
    return between_nodes(subject, std::move(finding), "it can fail with \"Unable to create ah\"");
}

Findings check_ibgda_multi_port(const Subject& subject) {
    if (!subject.release || subject.release->version().at_least({3, 7}) ||
        !subject.settings.flag(variable::ibgda_multi_port) ||
        route_of(subject).device != Transport::ibgda)
        return {};
    Finding finding = with_upgrade(
        subject,
        "IBGDA's multi-port mode is on, and NVSHMEM 3.7.0 mended a bug in it for RC queues.",
        {3, 7, 0}, subject.settings.evidence(variable::ibgda_multi_port));
    finding.severity = Severity::note;
    return between_nodes(subject, std::move(finding), "this release may have that bug");
}

}  // namespace

std::span<const Check> release_checks() {
    static constexpr auto checks = std::to_array<Check>({
        {"several-nvshmem-copies", "The loader can find more than one NVSHMEM.", check_copies},
        {"ibgda-ah-attr-bug", "NVSHMEM 3.4's IBGDA can fail to create an address handle on RoCE.",
         check_address_handle},
        {"ibgda-multi-port-bug", "IBGDA uses several ports in a release from before its fix.",
         check_ibgda_multi_port},
        {"tma-needs-sm90", "TMA is asked for on GPUs that lack it.", check_tma_hardware},
        {"logical-endpoints-need-tma", "Logical endpoints are on, and TMA is off.",
         check_endpoints_have_tma},
        {"logical-endpoints-need-cft",
         "Logical endpoints are on, but the build or the GPU lacks CFT.",
         check_endpoints_are_built},
        {"tma-cft-scan", "A CFT build of NVSHMEM 3.8 makes each quiet slow under TMA.",
         check_cft_scan},
        {"tma-slow-release", "NVSHMEM 3.8.0 stages TMA transfers slowly.", check_staging},
    });
    return checks;
}

}  // namespace shmemtune
