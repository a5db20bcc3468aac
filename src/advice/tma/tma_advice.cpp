#include "advice/tma/tma_advice.h"

#include "advice/tma/review.h"
#include "support/diff.h"
#include "support/format.h"

namespace shmemtune {
namespace {

using namespace tma;

constexpr int first_architecture = 90;
constexpr std::size_t most_instances_tried = 4;

void add_target_blockers(const Request& request, Obstacles& blockers) {
    const Target& target = request.target;
    if (target.nvshmem && !target.nvshmem->at_least({3, 7})) {
        blockers.push_back({"nvshmem-too-old",
                            formatted("NVSHMEM {} has no TMA path, which came with 3.7.0.",
                                      target.nvshmem->text()),
                            "Move to NVSHMEM 3.7.0 or newer."});
    }
    if (target.architecture.value_or(first_architecture) < first_architecture &&
        target.architecture != request.build_architecture) {
        blockers.push_back({"gpu-too-old",
                            formatted("An sm_{} GPU has no TMA, which came with sm_90 (Hopper).",
                                      *target.architecture),
                            "Run on an sm_90 GPU or newer."});
    }
    if (request.build_architecture.value_or(first_architecture) < first_architecture) {
        blockers.push_back({"build-too-old",
                            formatted("Code that is built for sm_{} has no TMA path, even on a "
                                      "newer GPU: it needs sm_90.",
                                      *request.build_architecture),
                            "Build with -arch=sm_90 or newer, and run on such a GPU."});
    }
    if (target.peers_are_mapped == false) {
        blockers.push_back(
            {"network-only-peers",
             "Every peer is reached over the network, and TMA serves only peers whose memory is "
             "mapped.",
             "Run several PEs in one NVLink domain; for the network, see `shmemtune transport`."});
    }
}

void add_call_blockers(const KernelLayout& layout, TmaKernel& kernel) {
    const auto demanded = std::ranges::find(kernel.calls, Path::demanded, &CallRoute::path);
    if (demanded != kernel.calls.end() && !kernel.was_registered) {
        kernel.blockers.push_back(
            {"explicit-route",
             demanded->api.name +
                 " demands TMA and has no fallback, and only its own route's quiet completes it.",
             "Register this kernel by hand, or use the plain call.", demanded->place});
    }
    const bool is_fully_read =
        std::ranges::all_of(layout.instances, [](const Kernel& one) { return one.gaps.empty(); });
    if (!is_fully_read || std::ranges::any_of(kernel.calls, [](const CallRoute& call) {
            return call.path != Path::regular;
        }))
        return;
    if (kernel.calls.empty()) {
        kernel.blockers.push_back({"no-eligible-call",
                                   "No contiguous put, get or put-with-signal runs in the kernel "
                                   "as it is launched, and TMA serves no other call.",
                                   "Gather small or scattered transfers into one contiguous put.",
                                   layout.place});
    }
    for (const CallRoute& call : kernel.calls) {
        add_obstacle(kernel.blockers, {"no-eligible-call",
                                       formatted("No call is eligible for TMA. Of {}: {}.",
                                                 call.api.name, call.reason),
                                       "TMA needs addresses and sizes that are multiples of 16, "
                                       "and 64 threads for a block call.",
                                       call.place});
    }
}

void add_doubts(const Request& request, const LaidOutFile& file, TmaKernel& kernel) {
    const auto doubt = [&](bool is_open, std::string text) {
        if (is_open) kernel.unverified.push_back(std::move(text));
    };
    const Target& target = request.target;
    const auto is_open = [&](const auto& test) {
        return std::ranges::any_of(kernel.calls, [&](const CallRoute& call) {
            return call.path != Path::regular && test(call);
        });
    };
    doubt(!target.nvshmem, "that NVSHMEM is 3.7.0 or newer (--nvshmem-version, --prefix)");
    doubt(!target.architecture, "that the GPU and the build target are sm_90 or newer (--arch)");
    doubt(!target.peers_are_mapped, "that peers are mapped, as over NVLink (--peers)");
    doubt(is_open([](const CallRoute& call) { return !call.is_aligned; }),
          "that the addresses are multiples of 16");
    doubt(is_open([](const CallRoute& call) { return !call.bytes; }),
          "that the sizes are multiples of 16, and large enough to gain (--assume)");
    doubt(!request.assumptions.empty(),
          "that the values of --assume hold in every run, since the patch relies on them");
    if (kernel.state != TmaState::patchable) return;
    doubt(true, "that no other file launches the kernel");
    doubt(is_open([](const CallRoute& call) {
              return call.api.scope != Scope::block && call.path != Path::direct;
          }),
          "that the blocks keep the shape that was read here, on which the single caller rests");
    doubt(!target.nvshmem || !target.nvshmem->at_least({3, 8}),
          "on 3.7, that no other kernel that puts or gets runs at the same time");
    doubt(std::ranges::count(file.source.gaps, "missing-include", &Gap::id) > 0,
          "what the headers that were not found hold (-I)");
}

/// The file as the kernels before this one have left it.
struct Progress {
    const LaidOutFile& original;
    std::optional<std::string> text;

    [[nodiscard]] std::size_t original_line(std::size_t line) const {
        return text ? line_before_edit(original.text, *text, line) : line;
    }
};

Patch patch_next(const Progress& progress, const std::string& name, const Request& request) {
    if (!progress.text) return patch_kernel(progress.original, name, request);
    const LaidOutFile file = request.reread(*progress.text, plain_name(name));
    Patch patch = patch_kernel(file, name, request);
    const auto move_back = [&](SourcePlace& place) {
        if (place.file == file.source.path) place.line = progress.original_line(place.line);
    };
    for (Obstacle& obstacle : patch.obstacles) move_back(obstacle.place);
    for (DirectCandidate& candidate : patch.made_direct) move_back(candidate.place);
    for (DirectCandidate& candidate : patch.left_staged) move_back(candidate.place);
    for (Change& change : patch.changes) change.line = progress.original_line(change.line);
    return patch;
}

void note_unknown_buffers(const Request& request, const Patch& patch, Findings& findings) {
    for (const auto* names : {&request.private_buffers, &request.kept_buffers}) {
        for (const std::string& name : *names) {
            if (std::ranges::count(patch.made_direct, name, &DirectCandidate::buffer) > 0) continue;
            findings.push_back({"tma-unknown-buffer", Severity::note,
                                formatted("No direct put here was made from a copy to `{}`.", name),
                                "Name the buffer as the kernel does."});
        }
    }
}

TmaKernel assess(Progress& progress, const std::string& name, const Request& request,
                 Findings& findings) {
    const LaidOutFile& file = progress.original;
    const KernelLayout layout = kernel_named(file, name).layout;
    const Subject subject{file, layout, request.target, request.assumptions};
    std::vector<KernelProfile> profiles;
    for (const Kernel& instance : file.source.kernels) {
        if (is_instance(layout, instance))
            std::ranges::move(profile_kernel(instance, request.assumptions),
                              std::back_inserter(profiles));
    }
    TmaKernel kernel{.name = name,
                     .place = layout.place,
                     .instances = layout.instances.size(),
                     .was_registered = registers(layout),
                     .calls = route_calls(profiles)};
    add_target_blockers(request, kernel.blockers);
    add_call_blockers(layout, kernel);
    const bool is_blocked = std::ranges::any_of(
        kernel.blockers, [](const Obstacle& one) { return one.id != "explicit-route"; });
    const bool has_work =
        std::ranges::count(kernel.blockers, "no-eligible-call", &Obstacle::id) == 0;

    Patch patch = has_work ? patch_next(progress, name, request) : Patch{};
    std::ranges::move(patch.obstacles, std::back_inserter(kernel.blockers));
    kernel.donation = patch.donation;
    if (has_work && !kernel.was_registered)
        kernel.occupancy =
            weigh_launches(subject, patch.donation, kernel.blockers, kernel.unverified);
    kernel.state = is_blocked                 ? TmaState::blocked
                   : !kernel.blockers.empty() ? TmaState::refused
                   : !patch.text              ? TmaState::prepared
                   : kernel.was_registered    ? TmaState::repairable
                                              : TmaState::patchable;
    kernel.direct_candidates = patch.left_staged;
    if (kernel.blockers.empty()) {
        note_unknown_buffers(request, patch, findings);
        kernel.changes = std::move(patch.changes);
        std::ranges::stable_sort(kernel.changes, {}, &Change::line);
        for (CallRoute& call : kernel.calls) {
            const auto is_its = [&](const DirectCandidate& one) {
                return one.place.line == call.place.line;
            };
            if (call.path == Path::staged && std::ranges::any_of(patch.made_direct, is_its))
                call.path = Path::direct;
        }
        kernel.is_direct = std::ranges::count(kernel.calls, Path::direct, &CallRoute::path) > 0;
        if (patch.text) progress.text = std::move(patch.text);
    }
    add_doubts(request, file, kernel);
    review(subject, profiles, kernel, request.is_direct, findings);
    return kernel;
}

/// The whole template if it can be patched. If not, the named instance alone.
TmaKernel assess_widest(Progress& progress, const std::string& name, const Request& request,
                        Findings& findings) {
    const std::string whole = name.substr(0, name.find('<'));
    const KernelLayout layout = kernel_named(progress.original, whole).layout;
    Findings found;
    TmaKernel kernel = assess(progress, whole, request, found);
    if (kernel.state == TmaState::refused && name != whole && lone_instance(layout, name))
        return assess(progress, name, request, findings);
    std::ranges::move(found, std::back_inserter(findings));
    if (kernel.state != TmaState::refused || layout.instances.size() > most_instances_tried)
        return kernel;
    for (const Kernel& instance : layout.instances) {
        Progress trial = progress;
        if (!lone_instance(layout, instance.full_name) ||
            assess(trial, instance.full_name, request, found).state != TmaState::patchable)
            continue;
        findings.push_back({"tma-one-instance", Severity::note,
                            formatted("`{}` alone can be patched.", instance.full_name),
                            formatted("Name it: --kernel '{}'.", instance.full_name)});
    }
    return kernel;
}

}  // namespace

void note_as_mended(Findings& findings) {
    for (Finding& finding : findings) {
        if (!is_one_of(finding.id,
                       {"tma-partial-registration", "tma-missing-release", "tma-missing-drain",
                        "tma-quiet-misses-issuer", "tma-quiet-after-release",
                        "tma-missing-proxy-fence", "tma-not-shown-safe"}))
            continue;
        finding.severity = Severity::note;
        finding.fix = "The patch mends this.";
    }
    findings = merged(std::move(findings));
}

TmaAdvice advise_tma(const LaidOutFile& file, const std::vector<std::string>& names,
                     const Request& request) {
    TmaAdvice advice{.path = file.source.path, .target = request.target};
    Progress progress{file};
    for (const std::string& name : names)
        advice.kernels.push_back(assess_widest(progress, name, request, advice.findings));
    if (!advice.has_blockers()) advice.patched = std::move(progress.text);
    advice.findings = merged(std::move(advice.findings));
    for (const OutsideCall& call : file.source.host_calls) {
        if (contains(call.api.name, "_init") && !contains(call.api.name, "_init_status") &&
            call.place.file == advice.path && !advice.init_line)
            advice.init_line = call.place.line;
    }
    return advice;
}

}  // namespace shmemtune
