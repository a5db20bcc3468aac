#include "advice/lint/inspection.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

using enum ApiOperation;
using enum Severity;

constexpr std::int64_t tiny_bytes = 32;
constexpr std::int64_t small_bytes = 256;
constexpr std::int64_t large_for_thread = 4 << 10;
constexpr std::int64_t large_for_cta = 1 << 20;
constexpr std::int64_t many_rounds = 8;
constexpr std::int64_t many_callers = 256;

bool registers(const Inspection& kernel) {
    return !kernel.calls_of({give_smem}).empty();
}

/// Whether the GPU's own threads may do the copying.
bool may_be_copied_by_threads(const Inspection& kernel, const Event& call) {
    const Route route = api_of(call).route;
    return route == Route::loads_and_stores ||
           (route == Route::automatic && kernel.target.peers_are_mapped != false);
}

bool uses_proxy(const Target& target) {
    return target.peers_are_mapped == false && target.is_gpu_initiated == false;
}

bool synchronises(const Event& event) {
    return calls(event, {fence, quiet, flush, barrier, sync, collective, wait, test, signal,
                         put_signal, atomic});
}

bool has_many_rounds(const LoopFacts* loop) {
    return loop != nullptr && loop->trips.value_or(many_rounds) >= many_rounds;
}

void check_copy_size(Inspection& kernel, const Event& call) {
    const ApiFunction& api = api_of(call);
    if (!call.bytes || !may_be_copied_by_threads(kernel, call)) return;
    const bool is_mapped = kernel.target.peers_are_mapped || api.route == Route::loads_and_stores;
    if (api.scope == Scope::thread && *call.bytes >= large_for_thread &&
        call.callers_per_cta == 1 && !registers(kernel)) {
        // Where the other threads are at this point, the source does not always tell.
        const bool has_idle_threads = kernel.threads().value_or(1) >= 32 && kernel.sees_all();
        kernel.report(call, {"single-thread-copy", is_mapped && has_idle_threads ? warning : note,
                             formatted("One thread moves {} bytes. To or from a mapped peer, it "
                                       "copies every byte itself.",
                                       *call.bytes),
                             "Have a whole warp or CTA make the call, in its _warp or _block form. "
                             "For a peer behind a NIC it makes no difference."});
    }
    if (api.scope == Scope::block && *call.bytes >= large_for_cta && call.reach.ctas == 1) {
        kernel.report(call, {"single-cta-copy", note,
                             formatted("One CTA moves {} bytes, and one CTA cannot fill NVLink.",
                                       *call.bytes),
                             "Split the buffer over several CTAs, unless the SMs are needed for "
                             "other work."});
    }
}

void check_tiny_block_copy(Inspection& kernel, const Event& call) {
    if (api_of(call).scope != Scope::block || call.bytes.value_or(tiny_bytes + 1) > tiny_bytes ||
        kernel.threads().value_or(0) <= 32 || !calls(call, {put}))
        return;
    // Its barriers are needed where the CTA writes data around it.
    if (kernel.any(is_store)) return;
    kernel.report(call,
                  {"tiny-block-put", note,
                   formatted("A block put of {} bytes pays for two CTA barriers.", *call.bytes),
                   "Send it from one thread, with the thread-scope call."});
}

void check_alignment(Inspection& kernel, const Event& call) {
    const ApiFunction& api = api_of(call);
    if (call.bytes.value_or(0) <= small_bytes || !may_be_copied_by_threads(kernel, call)) return;
    for (const auto position : {api.destination, api.source}) {
        const ValueFacts& address = argument(call, position);
        if (!address.is_misaligned) continue;
        kernel.report(call,
                      {"misaligned-copy", note,
                       formatted("`{}` is not a multiple of 16 bytes into its buffer. The copy "
                                 "falls to narrower loads and stores, and cannot use TMA.",
                                 address.text),
                       "Pad the layout so that both addresses are multiples of 16."});
        return;
    }
}

void check_scalar_loop(Inspection& kernel, const Event& call) {
    const ApiFunction& api = api_of(call);
    const LoopFacts* loop = loop_of(call);
    if (!has_many_rounds(loop) || api.route != Route::automatic ||
        call.statement->operands.empty() || !kernel.is_invariant(call, api.peer, *loop) ||
        kernel.any_in(*loop, synchronises))
        return;
    const Outline& outline = kernel.outline;
    const bool is_contiguous = outline.step(call.statement->operands[0], *loop->statement) ==
                               static_cast<std::int64_t>(api.element_bytes);
    const bool skips_some = std::ranges::count(outline.inside(*loop->statement),
                                               Statement::Kind::branch, &Statement::kind) > 0;
    if (!is_contiguous || skips_some) return;
    kernel.report(call, {"scalar-loop", note,
                         formatted("A thread walks over contiguous data with {}, one element and "
                                   "one request at a time.",
                                   api.name),
                         formatted("Move the range with one {}, from or to a symmetric buffer.",
                                   calls(call, {scalar_put}) ? "put" : "get")});
}

bool touches_memory(const Outline& outline, const LoopFacts& loop) {
    const auto is_load = [](const Expression& part) { return part.kind == Expression::Kind::load; };
    return std::ranges::any_of(outline.inside(*loop.statement), [&](const Statement* statement) {
        return statement->kind == Statement::Kind::store ||
               std::ranges::any_of(statement->operands, [&](const Expression& value) {
                   return has_part(value, is_load);
               });
    });
}

/// Loops whose rounds only send, each to a new place, so that none needs the one before it.
void check_streaming_loop(Inspection& kernel, const Event& call) {
    const ApiFunction& api = api_of(call);
    const LoopFacts* loop = loop_of(call);
    if (!has_many_rounds(loop) || api.route != Route::automatic ||
        (kernel.is_invariant(call, api.destination, *loop) &&
         kernel.is_invariant(call, api.peer, *loop)) ||
        touches_memory(kernel.outline, *loop) || kernel.any_in(*loop, [&](const Event& event) {
            return &event != &call && !calls(event, {quiet, query}) &&
                   !is_intrinsic(event, {"syncthreads", "syncwarp"});
        }))
        return;
    for (const Event* completion : kernel.calls_of({quiet})) {
        if (!is_in(*completion, *loop)) continue;
        if (loop_of(*completion)->statement != loop->statement ||
            !kernel.runs_whenever(*completion, call))
            return;
        return kernel.report(*completion,
                             {"quiet-per-transfer", note,
                              "Each round waits for its own transfer, so none overlaps the next.",
                              "Call it once, after the loop."},
                             {&call});
    }
    const Target& target = kernel.target;
    if (!api.nonblocking &&
        (uses_proxy(target) || (calls(call, {put}) && kernel.registration_at(call) != nullptr))) {
        kernel.report(call,
                      {"blocking-in-loop", note,
                       formatted("{}, each {} waits for its transfer, so none overlaps the next.",
                                 uses_proxy(target) ? "Through the proxy" : "Under TMA", api.name),
                       "Use the _nbi form, and after the loop a quiet by the same threads."});
    }
    if (api.nonblocking && call.bytes.value_or(small_bytes + 1) <= small_bytes &&
        target.peers_are_mapped == false && target.nvshmem && target.nvshmem->at_least({3, 8}) &&
        kernel.calls_of({region_start}).empty()) {
        kernel.report(
            call, {"unbatched-small-calls", note,
                   formatted("Each round sends {} bytes to the network by itself.", *call.bytes),
                   "Try a region with NVSHMEMX_REGION_HINT_BATCH_RMA around the loop, and "
                   "measure it."});
    }
}

void check_proxy_load(Inspection& kernel, const Event& call) {
    if (!uses_proxy(kernel.target) || api_of(call).route == Route::ibgda ||
        call.bytes.value_or(small_bytes + 1) > small_bytes || !call.reach.threads_are_exact ||
        !kernel.threads() || !call.callers_per_cta)
        return;
    const std::int64_t callers =
        *call.callers_per_cta * (call.reach.ctas_are_exact ? call.reach.ctas.value_or(1) : 1);
    if (callers < many_callers) return;
    kernel.report(call,
                  {"small-messages-over-proxy", warning,
                   formatted("{} callers each send {}, and one CPU thread must submit "
                             "them all.",
                             callers, count_of(static_cast<std::size_t>(*call.bytes), "byte")),
                   "Pack them into fewer, larger puts, or use IBGDA or GPUNetIO."});
}

void check_unused_fetch(Inspection& kernel, const Event& call) {
    const ApiFunction& api = api_of(call);
    if (!api.variant.starts_with("fetch_") || call.statement->result_is_used) return;
    // A loop that waits in every round pays for the round trip anyway.
    const LoopFacts* loop = loop_of(call);
    const auto waits = [](const Event& event) { return calls(event, {wait, quiet, barrier}); };
    if (loop != nullptr && kernel.any_in(*loop, waits)) return;
    kernel.report(call, {"unused-fetch", note,
                         formatted("{} waits a round trip for a value that is not used.", api.name),
                         formatted("Use atomic_{}, with a later quiet if it must be complete.",
                                   api.variant.substr(api.variant.find('_') + 1))});
}

void check_every_thread(Inspection& kernel, const Event& call) {
    const Target& target = kernel.target;
    const Events before = kernel.just_before(call);
    if (target.is_gpu_initiated == false || target.peers_are_mapped == true || before.empty() ||
        !is_by_every_thread(call) || !kernel.threads() ||
        !std::ranges::all_of(before, [](const Event* event) { return is_cta_barrier(*event); }))
        return;
    kernel.report(call,
                  {"quiet-by-every-thread", target.is_gpu_initiated ? warning : note,
                   formatted("All {} threads call {} just after a CTA barrier. Under IBGDA or "
                             "GPUNetIO, each of them walks every queue pair.",
                             *kernel.threads(), api_of(call).name),
                   "Call it from one thread and follow it with __syncthreads(), or use its "
                   "_block form (3.9)."});
}

const Event* only(const Events& events) {
    return events.size() == 1 ? events[0] : nullptr;
}

bool is_by_same_threads(const Event* event, const Event& other) {
    return event != nullptr && event->statement != nullptr && event->statement->api &&
           api_of(*event).scope == Scope::thread && api_of(*event).route == Route::automatic &&
           event->reach.threads == other.reach.threads;
}

void check_neighbours(Inspection& kernel, const Event& call) {
    const Event* next = only(kernel.just_after(call));
    if (!is_by_same_threads(next, call)) return;
    if (calls(call, {quiet}) && calls(*next, {barrier}) && call.callers_per_cta == 1) {
        kernel.report(
            call,
            {"quiet-before-barrier", note,
             "The barrier that follows completes the same operations.", "Remove the quiet."},
            {next});
    }
    const Event* data = only(kernel.just_before(call));
    if (!is_by_same_threads(data, call) || !calls(*data, {put, scalar_put}) ||
        !calls(*next, {signal, put, scalar_put}) || !has_same_peer(*data, *next) ||
        data->loops.size() != call.loops.size())
        return;
    // The fence or quiet may be there for other transfers too.
    const auto is_ordering = [](const Event& event) {
        return calls(event, {fence, quiet, barrier});
    };
    for (const Event* sent : kernel.before(call, is_ordering)) {
        if (sent != data && sent != next &&
            calls(*sent, {put, scalar_put, get, put_signal, atomic}))
            return;
    }
    if (calls(*data, {put}) && calls(*next, {signal})) {
        kernel.report(
            *data,
            {"put-then-signal", note,
             formatted("A put, {} and a signal to the same PE are three steps.", api_of(call).name),
             "Use one put-with-signal, which orders its own data, and measure it."},
            {&call, next});
    } else if (calls(call, {quiet}) && !api_of(*data).nonblocking &&
               kernel.target.peers_are_mapped == false) {
        kernel.report(call,
                      {"quiet-for-order", note,
                       "This quiet waits a round trip between two puts to the same PE.",
                       "If only their order matters, nvshmem_fence() is enough."},
                      {data, next});
    }
}

}  // namespace

void check_performance(Inspection& kernel) {
    for (const Event* call : kernel.calls_of({put, get, put_signal})) {
        check_copy_size(kernel, *call);
        check_tiny_block_copy(kernel, *call);
        check_alignment(kernel, *call);
    }
    for (const Event* call : kernel.calls_of({put, get, put_signal, scalar_put, atomic, signal}))
        check_proxy_load(kernel, *call);
    for (const Event* call : kernel.calls_of({atomic})) check_unused_fetch(kernel, *call);
    if (!kernel.sees_all()) return;
    for (const Event* call : kernel.calls_of({scalar_put, scalar_get}))
        check_scalar_loop(kernel, *call);
    for (const Event* call : kernel.calls_of({put, get})) check_streaming_loop(kernel, *call);
    // In a registered CTA, each thread's quiet has work of its own.
    if (registers(kernel)) return;
    for (const Event* call : kernel.calls_of({quiet, fence})) {
        if (!is_by_same_threads(call, *call)) continue;
        check_every_thread(kernel, *call);
        check_neighbours(kernel, *call);
    }
}

}  // namespace shmemtune
