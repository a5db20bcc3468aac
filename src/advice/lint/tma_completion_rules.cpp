#include "advice/lint/tma_facts.h"
#include "support/format.h"

namespace shmemtune {
namespace {

using enum ApiOperation;
using enum Severity;

/// The threads that hold a TMA copy of this call when it returns. Empty if none is known to.
std::vector<std::size_t> issuers_of(const Inspection& kernel, const Event& call,
                                    const Event& give) {
    const ApiFunction& api = api_of(call);
    const bool is_direct = has_tma_shape(call) && source_space(call) == Space::shared;
    if (!api.nonblocking || !(is_direct || is_staged(kernel, call, give))) return {};
    if (api.scope == Scope::block) return {is_direct ? 0 : staging_sender};
    std::vector<std::size_t> issuers;
    const std::size_t group = api.scope == Scope::warp ? 32 : 1;
    for (std::size_t thread = 0; thread < call.reach.threads.size(); thread += group) {
        if (call.reach.threads[thread]) issuers.push_back(thread);
    }
    return issuers;
}

bool drains(const Inspection& kernel, const Event& event) {
    return calls(event, {quiet, fence}) ||
           (calls(event, {barrier}) && release_is(kernel.target, 7) != true);
}

/// A quiet that leaves a thread's copy pending is harmless if that thread drains before it matters.
bool is_relied_on(const Inspection& kernel, const Event& call, const EventTest& covers) {
    const Events later = kernel.after(
        call, [&](const Event& event) { return covers(event) || calls(event, {release_smem}); });
    return std::ranges::any_of(later, [&](const Event* event) {
        return (event->is_exit() ||
                calls(*event, {release_smem, signal, scalar_put, atomic, sync})) &&
               kernel.follows(call, *event, covers);
    });
}

void check_issuer_drains(Inspection& kernel, const Event& call, const Event& give,
                         std::size_t issuer) {
    const auto covers = [&](const Event& event) {
        return drains(kernel, event) && issuer < event.reach.threads.size() &&
               event.reach.threads[issuer];
    };
    for (const Event* drain : kernel.after(call, covers)) {
        if (!calls(*drain, {quiet, fence, barrier}) || covers(*drain) ||
            kernel.registration_at(*drain) != &give || !kernel.follows(call, *drain, covers) ||
            !is_relied_on(kernel, *drain, covers))
            continue;
        const bool is_proven = kernel.threads() && call.reach.threads_are_exact;
        kernel.report(*drain,
                      {"tma-quiet-misses-issuer", is_proven ? error : note,
                       formatted("{} does not complete the put of line {}{}: thread {} issues its "
                                 "TMA copy, and {}.",
                                 api_of(*drain).name, call.statement->place.line,
                                 is_proven ? "" : ", if the launch has that thread", issuer,
                                 drains(kernel, *drain) ? "a thread waits only for its own"
                                                        : "a barrier of 3.7 waits for none"),
                       formatted("Call nvshmem_quiet() from every thread, or {}.", group_quiet)},
                      {&call});
    }
}

void check_drain_before_release(Inspection& kernel, const Event& call) {
    const auto waits = [](const Event& event) {
        return calls(event, {quiet, fence, flush, barrier, put_signal, wait}) ||
               (calls(event, {put, get}) && !api_of(event).nonblocking) ||
               is_intrinsic(event, {"asm"});
    };
    for (const Event* release : kernel.calls_of({release_smem})) {
        if (!kernel.follows(call, *release, waits)) continue;
        const Events later = kernel.after(*release);
        const auto late = std::ranges::find_if(
            later, [](const Event* event) { return calls(*event, {quiet, flush, barrier}); });
        const std::string fix =
            "Have every thread call nvshmem_quiet() and __syncthreads() before "
            "nvshmemx_release_smem().";
        if (late != later.end()) {
            kernel.report(**late,
                          {"tma-quiet-after-release", error,
                           formatted("{} comes after the release, and so no longer waits for the "
                                     "TMA copy of line {}.",
                                     api_of(**late).name, call.statement->place.line),
                           fix},
                          {&call, release});
        } else {
            kernel.report(*release,
                          {"tma-missing-drain", warning,
                           formatted("The TMA copy of line {} may still read shared memory here. "
                                     "The release does not wait for it, nor does a later kernel.",
                                     call.statement->place.line),
                           fix},
                          {&call});
        }
    }
}

}  // namespace

void check_pending_puts(Inspection& kernel) {
    for (const Event* call : kernel.calls_of({put})) {
        const Event* give = kernel.registration_at(*call);
        if (give == nullptr) continue;
        const std::vector<std::size_t> issuers = issuers_of(kernel, *call, *give);
        if (issuers.empty()) continue;
        check_drain_before_release(kernel, *call);
        // The first and the last stand for all, which keeps a CTA of 1024 issuers cheap.
        for (const std::size_t issuer : {issuers.front(), issuers.back()})
            check_issuer_drains(kernel, *call, *give, issuer);
    }
}

}  // namespace shmemtune
