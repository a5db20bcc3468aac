#include "experiment/tma/proof.h"

#include "experiment/tma/instrument.h"
#include "model/version.h"
#include "support/format.h"

namespace shmemtune {
namespace {

constexpr int first_tma_architecture = 90;

std::vector<FailedGate> failed_by_kernel(const ProbeEvents& events) {
    std::vector<FailedGate> failed;
    const auto kernels = events.all("kernel");
    const auto is_old = [](const ProbeEvent& event) {
        return event.number("sm") > 0 && event.number("sm") < first_tma_architecture;
    };
    const auto pes = events.all("pe");
    if (const auto pe = std::ranges::find_if(pes, is_old); pe != pes.end()) {
        failed.push_back({ProofGate::architecture, formatted("the GPU is sm_{}", pe->text("sm")),
                          "TMA needs a GPU of sm_90 or later.", true});
    } else if (const auto code = std::ranges::find_if(kernels, is_old); code != kernels.end()) {
        failed.push_back({ProofGate::architecture,
                          formatted("the kernel was compiled for sm_{}", code->text("sm")),
                          "Build it with `-arch=sm_90` or later."});
    }
    const auto version = kernels.empty() ? std::nullopt : parse_version(kernels[0].text("nvshmem"));
    if (version && !version->at_least({3, 7})) {
        failed.push_back({ProofGate::release, "it was built with NVSHMEM " + version->text(),
                          "TMA needs NVSHMEM 3.7.0 or later.", true});
    }
    // NVSHMEM turns the policy off by itself on an old GPU.
    if (const auto policy = policy_override(events, true); policy && failed.empty())
        failed.push_back(*policy);
    return failed;
}

FailedGate failed_registration(const ProbeEvent& call, const ProbeEvents& events) {
    constexpr long long default_table_size = 4096;
    const auto gifts = events.where("give", "pe", call.text("pe"));
    if (gifts.empty()) {
        return {ProofGate::registration, "the kernel did not call `nvshmemx_give_smem`",
                "Have every thread of the CTA call it before the transfer."};
    }
    for (const ProbeEvent& gift : gifts) {
        if (gift.number("bytes") >= gift.number("reserved")) continue;
        return {ProofGate::donation,
                formatted("{} bytes were given, and NVSHMEM reserves {}", gift.text("bytes"),
                          gift.text("reserved")),
                "Give what `nvshmemx_ask_smem` returns."};
    }
    return {ProofGate::registration,
            formatted("CTA {} was not registered at the call", call.text("cta")),
            call.number("cta") >= default_table_size
                ? "Only 4,096 CTAs of a grid can register; from 3.8, `NVSHMEM_TMA_MAX_BLOCKS` "
                  "raises that."
                : "Look for a call before the give or after the release, and for another kernel "
                  "that registers at the same time or never releases."};
}

FailedGate failed_by_call(ProofGate gate, const ProbeEvent& call, const ProbeEvents& events) {
    switch (gate) {
        case ProofGate::peer:
            return {gate,
                    formatted("PE {}'s memory is not mapped on PE {}", call.text("peer"),
                              call.text("pe")),
                    "TMA serves only peers that are reached without a NIC.", true};
        case ProofGate::alignment:
            return {
                gate,
                formatted("the destination lay {} and the source {} bytes past a multiple of 16",
                          call.text("to"), call.text("from")),
                "Align both to 16 bytes."};
        case ProofGate::size:
            return {gate, formatted("it moved {} bytes", call.text("bytes")),
                    "Move a multiple of 16 bytes, and send any rest apart."};
        case ProofGate::threads:
            return {gate, formatted("the CTA had {} threads", call.text("threads")),
                    "A block's staged transfer needs 64 or more."};
        case ProofGate::donation:
            return {gate, "the donation left no room past NVSHMEM's reserved bytes",
                    "Give `nvshmemx_ask_smem(NVSHMEMX_SMEM_RECOMMENDED)` bytes."};
        default: return failed_registration(call, events);
    }
}

std::optional<SeenRoute> route_of(const std::vector<ProbeEvent>& copies) {
    const auto went = [&](std::string_view way) {
        return std::ranges::any_of(copies,
                                   [&](const ProbeEvent& copy) { return copy.text("way") == way; });
    };
    if (went("out")) return went("in") ? SeenRoute::staged : SeenRoute::direct_put;
    return went("in") ? std::optional(SeenRoute::get_to_shared) : std::nullopt;
}

CallProof prove_call(const VerifyTransfer& transfer, std::size_t site, const ProbeEvents& events,
                     bool is_complete) {
    CallProof proof{.transfer = transfer,
                    .route = route_of(events.where("copy", "site", std::to_string(site)))};
    bool holds = false;
    for (const ProbeEvent& call : events.where("call", "site", std::to_string(site))) {
        holds |= call.text("gate") == "none";
        const auto gate = parse_name<ProofGate>(call.text("gate"));
        if (!gate) continue;
        FailedGate failure = failed_by_call(*gate, call, events);
        if (std::ranges::count(proof.failed, failure.gate, &FailedGate::gate) == 0)
            proof.failed.push_back(std::move(failure));
    }
    if (!proof.route && !holds && proof.failed.empty() && is_complete) {
        proof.failed.push_back({ProofGate::not_reached, "it was never called with data to move",
                                "Give --run an input that reaches it."});
    }
    proof.status = proof.route            ? ProofStatus::ran
                   : holds                ? ProofStatus::gates_hold
                   : proof.failed.empty() ? ProofStatus::unknown
                                          : ProofStatus::did_not_run;
    return proof;
}

void explain_silence(TmaProof& proof, const ProbeEvents& events, const ArmOutput& launch) {
    if (!launch.failure().empty()) {
        proof.problem = "the instrumented build " + launch.failure();
        proof.remedy = "Read its log.";
    } else if (events.empty()) {
        proof.problem = "--run did not start a program built from the scratch copy's file";
        proof.remedy =
            "Have --build compile this file, --run start the result by a relative path, and both "
            "streams of output come through.";
    } else if (!events.all("kernel").empty()) {
        proof.problem = "the kernel ran, but made no call that the probe can watch";
        proof.remedy = "Read `smsp__sass_inst_executed_op_tma_st.sum` with Nsight Compute.";
    } else {
        proof.problem = "the program's standard output, where the probe reports, was not seen";
        proof.remedy = "Leave any redirection or filter out of --run; --check gets the output.";
    }
}

}  // namespace

std::vector<FailedGate> TmaProof::all_failed() const {
    std::vector<FailedGate> all = failed;
    for (const CallProof& call : calls)
        all.insert(all.end(), call.failed.begin(), call.failed.end());
    return all;
}

std::optional<FailedGate> policy_override(const ProbeEvents& events, bool enabled) {
    const auto strays = events.where("kernel", "tma", enabled ? "off" : "on");
    if (strays.empty()) return std::nullopt;
    const std::string wanted = enabled ? "ENABLE" : "DISABLE";
    const std::string seen = formatted("TMA was {} on PE {} under {}", enabled ? "off" : "on",
                                       strays[0].text("pe"), wanted);
    for (const ProbeEvent& start : events.all("start")) {
        if (start.text("policy") == wanted) continue;
        return FailedGate{
            ProofGate::policy,
            formatted("{}: the program started with the variable {}", seen, start.text("policy")),
            "Take `NVSHMEM_TMA_POLICY` out of --run and its scripts, and have the launcher forward "
            "it, as with `mpirun -x NVSHMEM_TMA_POLICY` or `srun --export=ALL`."};
    }
    for (const ProbeEvent& pe : events.all("pe")) {
        if (pe.text("policy") == wanted) continue;
        return FailedGate{ProofGate::policy,
                          formatted("{}: the program itself made it {}", seen, pe.text("policy")),
                          "Let the environment win, as `setenv(name, value, 0)` does."};
    }
    return FailedGate{ProofGate::policy, seen + ", though the variable reached the program",
                      "Look for `NVSHMEM_TMA_POLICY` in NVSHMEM's config files, which outrank the "
                      "environment, and in the program."};
}

TmaProof prove_tma(const std::vector<VerifyTransfer>& sites, const ArmOutput& launch) {
    const ProbeEvents events(launch.text);
    TmaProof proof{
        .failed = failed_by_kernel(events), .placement = placement_of(events), .log = launch.log};
    const auto kernels = events.all("kernel");
    const bool is_complete =
        launch.failure().empty() && !events.where("start", "stream", "out").empty();
    if (!kernels.empty()) proof.nvshmem = kernels[0].text("nvshmem");
    if (kernels.empty() && is_complete) {
        proof.failed.push_back({ProofGate::not_reached, "the kernel was never launched",
                                "Give --run an input that launches it."});
    }
    for (std::size_t site = 0; site < sites.size(); ++site) {
        CallProof call =
            prove_call(sites[site], site, events, is_complete && can_be_wrapped(sites[site].api));
        // Every call then finds its CTA unregistered, which is the effect and not the cause.
        if (!proof.failed.empty() && !call.route) call = {sites[site], ProofStatus::did_not_run};
        proof.calls.push_back(std::move(call));
    }
    const auto passed = events.where("call", "gate", "none");
    proof.only_to_itself = !passed.empty() && std::ranges::all_of(passed, [](const auto& call) {
        return call.text("pe") == call.text("peer");
    });
    proof.status = !events.all("copy").empty()   ? ProofStatus::ran
                   : !passed.empty()             ? ProofStatus::gates_hold
                   : !proof.all_failed().empty() ? ProofStatus::did_not_run
                                                 : ProofStatus::unknown;
    if (proof.status == ProofStatus::unknown) explain_silence(proof, events, launch);
    return proof;
}

}  // namespace shmemtune
