#include "advice/lint/host_function.h"
#include "support/format.h"

/// A barrier of all PEs in a loop whose only traffic goes to a PE's neighbours.
namespace shmemtune {
namespace {

using enum ApiOperation;

constexpr int deepest_definition = 8;
constexpr std::int64_t few_rounds = 8;

const Operations sends{put, scalar_put, strided_put};

bool is_neighbour(const Origin& peer) {
    return peer.kind == Origin::Kind::own_pe && peer.is_derived;
}

/// Whether the value is worked out from the PE's own number, here or by the host.
bool follows_own_pe(const Inspection& kernel, const Expression& value, const Statement& at,
                    const HostStep* launch, int depth = 0) {
    if (depth > deepest_definition || value.kind == Expression::Kind::load || value.name == "!")
        return false;
    if (value.kind != Expression::Kind::variable) {
        // The test of a choice may only single out a root.
        return std::any_of(value.operands.begin() + (value.name == "?:" ? 1 : 0),
                           value.operands.end(), [&](const Expression& part) {
                               return follows_own_pe(kernel, part, at, launch, depth + 1);
                           });
    }
    const Statement* source = kernel.outline.definition(value, at);
    if (source == nullptr)
        return launch != nullptr &&
               passed_for(*kernel.profile.kernel, value.number, *launch).kind ==
                   Origin::Kind::own_pe;
    if (source->api) return source->api->name == "nvshmem_my_pe";
    return source->kind == Statement::Kind::assign &&
           follows_own_pe(kernel, source->operands[0], *source, launch, depth + 1);
}

bool sends_to_neighbour(const Inspection& kernel, const Event& event, const HostStep* launch) {
    if (!calls(event, sends)) return false;
    const std::optional<std::size_t> peer = api_of(event).peer;
    const auto keeps_peer = [&](const LoopFacts& loop) {
        return kernel.is_invariant(event, peer, loop);
    };
    return argument(event, peer).uniformity == Uniformity::grid &&
           std::ranges::all_of(event.loops, keeps_peer) &&
           follows_own_pe(kernel, event.statement->operands[*peer], *event.statement, launch);
}

/// Whether it may involve other PEs than the neighbours.
bool may_reach_further(const Inspection& kernel, const Event& event, const HostStep* launch) {
    return event.statement != nullptr && event.statement->api &&
           !calls(event, {query, fence, quiet, flush}) &&
           !sends_to_neighbour(kernel, event, launch);
}

bool is_global_barrier(const ApiFunction& api) {
    return api.operation == barrier && contains(api.name, "barrier_all");
}

Remark remark_on(const ApiFunction& barrier_call) {
    return {"barrier-for-neighbours", Severity::note,
            formatted("Each round sends only to this PE's neighbours, yet {} makes it wait for the "
                      "slowest of all PEs.",
                      barrier_call.name),
            "Unless a round needs every PE, try a put-with-signal and a wait for each neighbour, "
            "and measure it. Signal back too before a buffer is reused."};
}

/// The first step of the barrier's loop that sends, if all that do send only to neighbours.
const HostStep* neighbour_exchange(const HostFunction& function, const HostStep& barrier_step) {
    const HostStep* sender = nullptr;
    for (const HostStep& step : function.steps) {
        if (!includes(step.scopes, barrier_step.loop)) continue;
        if (function.hides(step)) return nullptr;
        bool is_sender = calls(step, sends);
        if (const Inspection* kernel = function.kernel_of(step)) {
            if (kernel->any(
                    [&](const Event& event) { return may_reach_further(*kernel, event, &step); }))
                return nullptr;
            is_sender = !kernel->calls_of(sends).empty();
        } else if (is_sender) {
            if (*step.api->peer >= step.arguments.size() ||
                !is_neighbour(step.arguments[*step.api->peer]))
                return nullptr;
        } else if (step.api && !calls(step, {barrier, fence, quiet, flush})) {
            return nullptr;
        }
        // A sender in an inner loop may go round all the PEs.
        if (is_sender && step.loop != barrier_step.loop) return nullptr;
        if (is_sender && sender == nullptr) sender = &step;
    }
    return sender;
}

}  // namespace

void check_neighbour_barriers(Inspection& kernel, const HostStep* launch) {
    if (!kernel.sees_all() || !kernel.calls_of({pointer}).empty()) return;
    for (const Event* call : kernel.calls_of({barrier})) {
        const LoopFacts* loop = loop_of(*call);
        if (loop == nullptr || loop->trips.value_or(few_rounds) < few_rounds ||
            !is_global_barrier(api_of(*call)) || kernel.any_in(*loop, [&](const Event& event) {
                return !calls(event, {barrier}) && may_reach_further(kernel, event, launch);
            }))
            continue;
        for (const Event* data : kernel.calls_of(sends)) {
            if (!is_in(*data, *loop)) continue;
            kernel.report(*call, remark_on(api_of(*call)), {data});
            break;
        }
    }
}

void check_neighbour_barriers(const HostFunction& function) {
    for (const HostStep& step : function.steps) {
        if (Inspection* kernel = function.kernel_of(step)) check_neighbour_barriers(*kernel, &step);
        if (!step.api || !is_global_barrier(*step.api) || step.loop == 0 ||
            step.scopes.back() != step.loop)
            continue;
        if (const HostStep* sender = neighbour_exchange(function, step))
            function.report(step, remark_on(*step.api), *sender);
    }
}

}  // namespace shmemtune
