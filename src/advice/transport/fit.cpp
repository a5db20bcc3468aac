#include "advice/transport/fit.h"

#include "support/format.h"

namespace shmemtune {
namespace {

/// The ends of NVIDIA's examples: a warp's worth of callers, and messages of well under a page
/// against packed ones of 64 KiB. Between them no gain is assumed.
constexpr std::int64_t many_issuers = 32;
constexpr std::int64_t few_issuers = 2;
constexpr std::int64_t small_message = 1024;
constexpr std::int64_t packed_message = std::int64_t{64} << 10;

struct Weighing {
    const Workload& work;
    Fit fit;

    void note(Path path, std::string text, Citations evidence) {
        fit.signals.push_back({path, std::move(text), std::move(evidence)});
    }

    bool kernels_issue() {
        const bool mostly_host = work.device_share.known() && *work.device_share < 0.5;
        if (work.api.is(ApiSurface::host) || work.api.is(ApiSurface::on_stream) || mostly_host) {
            note(Path::proxy,
                 "host and on-stream calls dominate, and the GPU path serves none of them",
                 {work.api.evidence(), work.device_share.evidence()});
            return false;
        }
        if (!work.api.known())
            fit.unknowns.emplace_back("whether kernels or the host issue the calls (`api`)");
        if (work.api.known()) note(Path::gpu, "kernels issue the calls", {work.api.evidence()});
        return work.api.known();
    }

    bool many_callers() {
        if (!work.ctas.known()) {
            fit.unknowns.emplace_back("how many CTAs, warps and lanes issue calls (`ctas`)");
            return false;
        }
        const std::int64_t issuers =
            *work.ctas * work.warps_per_cta.value_or(1) * work.lanes_per_warp.value_or(1);
        const Citations evidence{work.ctas.evidence(), work.warps_per_cta.evidence(),
                                 work.lanes_per_warp.evidence()};
        if (issuers >= many_issuers)
            note(Path::gpu,
                 formatted("{}{} callers issue at once",
                           work.callers_are_a_bound ? "given enough work, up to " : "", issuers),
                 evidence);
        if (issuers <= few_issuers)
            note(Path::proxy, "one or two callers issue, which a proxy keeps up with", evidence);
        return issuers >= many_issuers;
    }

    bool small_messages() {
        const auto& size = work.typical_bytes.known() ? work.typical_bytes : work.max_bytes;
        if (!size.known())
            fit.unknowns.emplace_back("the size of a typical message (`typical_bytes`)");
        if (work.packed.is(true) || size.value_or(0) >= packed_message) {
            note(Path::proxy, "the data is packed into large messages",
                 {work.packed.evidence(), size.evidence()});
        }
        if (!size.known() || *size > small_message) return false;
        note(Path::gpu, formatted("messages are small, {} bytes", *size), {size.evidence()});
        return true;
    }

    bool overlapping_calls() {
        if (!work.completion.known())
            fit.unknowns.emplace_back("how often the calls are completed (`completion`)");
        if (work.completion.is(Completion::batched))
            note(Path::gpu, "many calls share one completion", {work.completion.evidence()});
        if (!work.completion.is(Completion::each)) return true;
        note(Path::proxy,
             "each call is completed before the next, and a GPU builds one request slower than a "
             "CPU",
             {work.completion.evidence()});
        return false;
    }

    /// These support a choice, but never make it.
    void lesser_signals() {
        if (work.persistent.is(true))
            note(Path::gpu, "the kernel is persistent", {work.persistent.evidence()});
        if (work.free_proxy_core.is(false))
            note(Path::gpu, "no CPU core is free for a proxy", {work.free_proxy_core.evidence()});
        if (work.peers_per_issuer.value_or(0) >= 8) {
            note(Path::gpu, formatted("each caller reaches {} peers", *work.peers_per_issuer),
                 {work.peers_per_issuer.evidence()});
        }
    }
};

}  // namespace

Fit assess_fit(const Job& job) {
    if (job.is_deepep())
        return {Path::gpu,
                "DeepEP's kernels post their own IBGDA work requests, so no other transport can "
                "carry them."};
    if (job.calls_ibgda()) {
        return {Path::gpu,
                "The kernel posts its own IBGDA work requests, so no other transport can carry it. "
                "If it runs inside DeepEP, add `--app deepep`.",
                {{Path::gpu,
                  "the kernel calls IBGDA directly",
                  {job.workload->calls_ibgda.evidence()}}}};
    }
    if (!job.workload) {
        return {Path::proxy,
                "No workload was given, so this is the most compatible choice, and speed was not "
                "assessed. `--profile FILE.toml` or `--source FILE` describes one."};
    }
    const Workload& work = *job.workload;
    Weighing weighing{work, {.unknowns = work.unknowns}};
    const bool from_kernels = weighing.kernels_issue();
    const bool many = weighing.many_callers();
    const bool small = weighing.small_messages();
    const bool overlapping = weighing.overlapping_calls();
    weighing.lesser_signals();

    Fit fit = std::move(weighing.fit);
    if (work.operations.is({Operation::collective})) {
        fit.summary =
            "The job has only collectives, which NCCL, NVLS or peer access may carry instead. Find "
            "which does before changing the transport.";
    } else if (work.needs(Feature::dc_scaling)) {
        fit.path = Path::gpu;
        fit.summary = "The job needs DC queue pairs to scale, and only IBGDA has them.";
    } else if (!(from_kernels && many && small && overlapping)) {
        fit.summary =
            "A GPU-initiated path suits many callers of small, independent messages. This workload "
            "is not shown to be that, so a CPU proxy fits.";
    } else if (job.goal == Goal::compatibility) {
        fit.summary = "The workload suits a GPU-initiated path, but the goal is compatibility.";
    } else {
        fit.path = Path::gpu;
        fit.summary =
            "Many callers issue small, independent messages, which suits a GPU-initiated path. "
            "That is a fit, not a measured gain.";
    }
    return fit;
}

}  // namespace shmemtune
