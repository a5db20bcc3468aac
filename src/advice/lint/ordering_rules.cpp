#include "advice/lint/inspection.h"
#include "support/format.h"

/// The correctness rules about what must come between two steps.
namespace shmemtune {
namespace {

using enum ApiOperation;
using enum Severity;

constexpr std::int64_t signal_add = 10;  ///< NVSHMEM_SIGNAL_ADD.

/// It completes earlier calls, or may learn from the peer that they are complete.
bool may_complete(const Event& event) {
    return calls(event, {quiet, barrier, collective, tile_collective, wait, test}) ||
           is_intrinsic(event, {"asm", "grid-sync"});
}

/// Between mapped peers a put is plain stores, which a system fence orders.
bool is_system_fence(const Inspection& kernel, const Event& event) {
    return kernel.target.peers_are_mapped != false && is_intrinsic(event, {"threadfence"}) &&
           !contains(event.statement->text, "__threadfence()") &&
           !contains(event.statement->text, "__threadfence_block()");
}

/// Calls on a queue pair of their own choosing are ordered by that queue.
bool is_plain(const Event& call) {
    return api_of(call).route != Route::ibgda && !contains(api_of(call).name, "_qp_");
}

bool lies_in(const Sum& address, const Sum& buffer, std::optional<std::int64_t> bytes) {
    const auto offset = address.minus(buffer);
    return offset && *offset >= 0 && *offset < bytes.value_or(1);
}

/// An earlier line runs in a later round. By then the source may have moved, and the put may be one
/// that only the last round makes.
bool clashes_in_next_round(const Inspection& kernel, const Event& call, const Event& store) {
    const auto stays = [&](const LoopFacts& loop) {
        return kernel.is_invariant(call, api_of(call).source, loop) &&
               (!is_in(store, loop) || store.loops.size() > call.loops.size() ||
                kernel.is_invariant(store, 0, loop));
    };
    return loop_of(call) != nullptr && kernel.runs_whenever(call, store) &&
           std::ranges::all_of(call.loops, stays);
}

void check_source_reuse(Inspection& kernel, const Event& call) {
    const auto frees_source = [](const Event& event) {
        return may_complete(event) || calls(event, {flush, fence});
    };
    const std::optional<std::size_t> source = api_of(call).source;
    const Sum buffer = kernel.first_value(call, source);
    for (const Event* store : kernel.after(call, frees_source)) {
        if (!is_store(*store) || !lies_in(kernel.first_value(*store, 0), buffer, call.bytes))
            continue;
        if ((store < &call && !clashes_in_next_round(kernel, call, *store)) ||
            !kernel.follows(call, *store, frees_source))
            continue;
        kernel.report(*store,
                      {"nbi-source-rewritten", warning,
                       formatted("This overwrites the source of {} (line {}), which may still be "
                                 "reading it. Plain copies to a mapped peer hide the race.",
                                 api_of(call).name, call.statement->place.line),
                       "Call nvshmem_quiet() or nvshmemx_flush() first, or use the blocking put."},
                      {&call});
        return;
    }
}

/// The first statement that `reads` accepts, if no call that might complete comes before it.
const Statement* first_reader(
    const Inspection& kernel, const Event& call,
    const std::function<bool(const Expression&, const Statement&)>& reads) {
    const auto given = kernel.outline.conditions(*call.statement, first_thread(call));
    for (const Statement* statement : kernel.outline.after(*call.statement)) {
        if (statement->kind == Statement::Kind::opaque ||
            statement->kind == Statement::Kind::leave || statement->name == "asm" ||
            calls(*statement, {quiet, barrier, collective, wait, test}) ||
            (calls(*statement, {fence, flush}) && statement->api->route == Route::tma))
            return nullptr;
        const auto is_read = [&](const Expression& part) {
            return part.kind == Expression::Kind::load && reads(part.operands[0], *statement);
        };
        if (std::ranges::none_of(statement->operands,
                                 [&](const Expression& value) { return has_part(value, is_read); }))
            continue;
        const auto needed = kernel.outline.conditions(*statement, first_thread(call));
        if (given && needed &&
            (std::ranges::includes(*given, *needed) || std::ranges::includes(*needed, *given)))
            return statement;
    }
    return nullptr;
}

void check_early_read(Inspection& kernel, const Event& call) {
    const Sum buffer = kernel.first_value(call, api_of(call).destination);
    const Statement* reader =
        first_reader(kernel, call, [&](const Expression& address, const Statement& at) {
            return lies_in(kernel.outline.first_value(address, at, first_thread(call)), buffer,
                           call.bytes);
        });
    if (reader == nullptr) return;
    kernel.report(reader->place, reader->text,
                  {"nbi-result-read-early", warning,
                   formatted("This reads the destination of {} (line {}) before anything completes "
                             "it. Plain copies from a mapped peer hide the race.",
                             api_of(call).name, call.statement->place.line),
                   "Call nvshmem_quiet() first, or use the blocking get. A fence is not enough."},
                  {&call});
}

void check_route_is_completed(Inspection& kernel, const Event& call) {
    const ApiFunction& api = api_of(call);
    const bool needs_own_route = api.route == Route::tma && calls(call, {get}) &&
                                 argument(call, api.destination).space == Space::shared;
    const auto covers = [&](const Event& event) {
        if (!calls(event, {quiet, flush, fence, barrier})) return false;
        const Route route = api_of(event).route;
        return route == api.route || (route == Route::automatic && !needs_own_route);
    };
    const Events later = kernel.after(call);
    if (std::ranges::any_of(later, [&](const Event* event) { return covers(*event); })) return;
    for (const Event* wrong : later) {
        if (!calls(*wrong, {quiet}) || !kernel.follows(call, *wrong, covers)) continue;
        kernel.report(
            *wrong,
            {"wrong-route-quiet", warning,
             formatted("This quiet does not cover the {} route, which {} (line {}) takes.",
                       name_of(api.route), api.name, call.statement->place.line),
             "Call nvshmemx_quiet with the same template arguments as that call."},
            {&call});
    }
}

void check_nonblocking_calls(Inspection& kernel) {
    for (const Event* call : kernel.calls_of({put, put_signal, get})) {
        const ApiFunction& api = api_of(*call);
        if (!api.nonblocking || api.route == Route::loads_and_stores || api.variant == "counted")
            continue;
        calls(*call, {get}) ? check_early_read(kernel, *call) : check_source_reuse(kernel, *call);
        if (api.route == Route::tma || api.route == Route::network)
            check_route_is_completed(kernel, *call);
    }
}

/// Whether this kernel, which the peer runs too, waits on what the call writes.
bool is_awaited(const Inspection& kernel, const Event& call) {
    const auto base = argument(call, api_of(call).destination).base;
    return base && kernel.any([&](const Event& event) {
        return calls(event, {wait, test}) && argument(event, 0).base == base;
    });
}

bool is_named_like_a_flag(const Event& call) {
    const std::string& address = argument(call, api_of(call).destination).text;
    return icontains(address, "flag") || icontains(address, "signal");
}

void check_flags(Inspection& kernel) {
    const auto orders = [&](const Event& event) {
        return may_complete(event) || calls(event, {fence}) || is_system_fence(kernel, event);
    };
    const auto may_meet = [](const Event& event) {
        return is_cta_barrier(event) || is_intrinsic(event, {"syncwarp", "named-barrier"});
    };
    for (const Event* flag : kernel.calls_of({signal, scalar_put, atomic})) {
        const bool is_flag = calls(*flag, {signal}) || is_awaited(kernel, *flag);
        if (!is_plain(*flag) || !(is_flag || is_named_like_a_flag(*flag))) continue;
        for (const Event* data : kernel.before(*flag, orders)) {
            if (data >= flag || !calls(*data, {put, scalar_put, strided_put}) || !is_plain(*data) ||
                !has_same_peer(*data, *flag) || is_awaited(kernel, *data) ||
                is_named_like_a_flag(*data) || !kernel.follows(*data, *flag, orders))
                continue;
            // Threads that never meet have jobs of their own.
            if (!share_a_thread(*data, *flag) && kernel.follows(*data, *flag, may_meet)) continue;
            kernel.report(
                *flag,
                {"flag-without-fence", is_flag ? warning : note,
                 formatted("Nothing orders this flag after the data of line {}, so the "
                           "peer may see the flag first.",
                           data->statement->place.line),
                 "Use a put-with-signal, or call nvshmem_fence() between the two. A flush "
                 "or the end of a region is not enough."},
                {data});
            break;
        }
    }
}

void check_syncs(Inspection& kernel) {
    const auto completes = [&](const Event& event) {
        return may_complete(event) || is_system_fence(kernel, event);
    };
    for (const Event* call : kernel.calls_of({sync})) {
        for (const Event* data : kernel.before(*call, completes)) {
            if (data > call || !calls(*data, {put, scalar_put, strided_put}) ||
                !kernel.follows(*data, *call, completes))
                continue;
            // The peer runs this kernel too, and so reads what was put to it.
            const Sum buffer = kernel.first_value(*data, api_of(*data).destination);
            const auto reads_data = [&](const Expression& address, const Statement& at) {
                const Sum read = kernel.outline.first_value(address, at, first_thread(*call));
                return !read.terms.empty() && std::ranges::includes(buffer.terms, read.terms);
            };
            const bool is_read = first_reader(kernel, *call, reads_data) != nullptr;
            if (!is_read && std::ranges::any_of(kernel.after(*call), [&](const Event* event) {
                    return completes(*event);
                }))
                continue;
            kernel.report(*call,
                          {"sync-as-completion", is_read ? warning : note,
                           formatted("{} does not complete the put of line {}, {}.",
                                     api_of(*call).name, data->statement->place.line,
                                     is_read ? "yet its buffer is read after it"
                                             : "and nothing later in the kernel does"),
                           "Use a barrier, or call nvshmem_quiet() before the sync. A flush or the "
                           "end of a region is not enough."},
                          {data});
            break;
        }
    }
}

void check_chunk_counters(Inspection& kernel) {
    for (const Event* call : kernel.calls_of({put_signal})) {
        const ApiFunction& api = api_of(*call);
        const LoopFacts* loop = loop_of(*call);
        if (!api.nonblocking || loop == nullptr || !is_plain(*call) ||
            argument(*call, 5).number != signal_add ||
            !kernel.is_invariant(*call, api.signal_address, *loop) ||
            !kernel.is_invariant(*call, api.peer, *loop))
            continue;
        // A wait in every round may be for the peer's answer, which leaves one chunk in flight.
        if (kernel.any_in(*loop, [&](const Event& event) {
                return calls(event, {fence, quiet, barrier}) ||
                       (may_complete(event) && kernel.runs_whenever(event, *call));
            }))
            continue;
        const auto counter = argument(*call, api.signal_address).base;
        Events readers = kernel.calls_of({wait});
        std::ranges::stable_partition(readers,
                                      [&](const Event* event) { return is_in(*event, *loop); });
        for (const Event* reader : readers) {
            const LoopFacts* rounds = loop_of(*reader);
            if (!counter || argument(*reader, 0).base != counter || rounds == nullptr ||
                reader->operands.size() != 3 || !kernel.is_invariant(*reader, 0, *rounds) ||
                kernel.outline.step(reader->statement->operands[2], *rounds->statement) != 1 ||
                argument(*call, 4).number != 1)
                continue;
            kernel.report(
                *call,
                {"counter-as-chunk-flag", warning,
                 formatted("Each round adds 1 to one counter, which line {} reads as "
                           "\"this chunk has arrived\". The chunks can arrive in any order.",
                           reader->statement->place.line),
                 "Give each chunk a signal of its own, wait for the total, or call "
                 "nvshmem_fence() between the chunks."},
                {reader});
            break;
        }
    }
}

/// Reports each exit that follows `start` with no call of `stop`: at the exit if others have one.
void check_is_ended(Inspection& kernel, const Event& start, ApiOperation stop,
                    const Remark& remark) {
    const auto ends = [&](const Event& event) {
        return calls(event, {stop}) || is_intrinsic(event, {"trap"}) ||
               (calls(event, {other}) && api_of(event).variant == "global_exit");
    };
    const bool ever_stops = !kernel.calls_of({stop}).empty();
    // An exit may be the answer to a start that failed.
    if (ever_stops && start.statement->result_is_used) return;
    for (const Event* exit : kernel.after(start, ends)) {
        if (!exit->is_exit() || !kernel.follows(start, *exit, ends)) continue;
        const bool is_early = ever_stops && exit->statement != nullptr;
        kernel.report(is_early ? *exit : start, remark, is_early ? Events{&start} : Events{});
    }
}

void check_lifetimes(Inspection& kernel) {
    for (const Event* give : kernel.calls_of({give_smem})) {
        check_is_ended(kernel, *give, release_smem,
                       {"tma-missing-release", error,
                        "The kernel ends with its shared memory still given to NVSHMEM. Later "
                        "kernels stage through a stale pointer (3.7) or silently lose TMA (3.8+).",
                        "Before every exit, have all threads call nvshmem_quiet(), __syncthreads() "
                        "and nvshmemx_release_smem()."});
    }
    for (const Event* start : kernel.calls_of({region_start})) {
        check_is_ended(kernel, *start, region_stop,
                       {"region-left-open", error,
                        "The kernel ends with a region open. Its slot leaks, and the calls that it "
                        "holds back may never be sent.",
                        "Call nvshmemx_region_stop_block before every exit, and then a quiet."});
    }
}

}  // namespace

void check_ordering(Inspection& kernel) {
    if (!kernel.sees_all()) return;
    check_nonblocking_calls(kernel);
    check_flags(kernel);
    check_syncs(kernel);
    check_chunk_counters(kernel);
    check_lifetimes(kernel);
}

}  // namespace shmemtune
