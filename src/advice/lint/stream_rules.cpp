#include "advice/lint/host_function.h"
#include "support/format.h"

/// The rules about the order of the work that the host gives to streams.
namespace shmemtune {
namespace {

using enum ApiOperation;
using enum Severity;
using StepKind = HostStep::Kind;

/// An address that a step hands to NVSHMEM.
struct Use {
    const HostStep* step;
    ApiOperation operation;
    bool is_remote_write;
    Origin buffer;
    std::optional<std::int64_t> offset;  ///< From the buffer's start, if it is only one.
};

bool writes_remotely(const ApiFunction& api, std::size_t position) {
    return api.peer && api.operation != get && api.operation != strided_get &&
           (position == api.destination || position == api.signal_address);
}

std::vector<Use> uses_of(const HostFunction& function, const HostStep& step) {
    std::vector<Use> uses;
    const auto add = [&](const ApiFunction& api, std::size_t position, const Origin& buffer,
                         std::optional<std::int64_t> offset) {
        if (buffer.kind != Origin::Kind::heap && buffer.kind != Origin::Kind::parameter) return;
        uses.push_back({&step, api.operation, writes_remotely(api, position), buffer,
                        buffer.is_derived ? std::nullopt : offset});
    };
    for (std::size_t i = 0; step.api && i < step.arguments.size(); ++i)
        add(*step.api, i, step.arguments[i], 0);
    const Inspection* kernel = function.kernel_of(step);
    if (kernel == nullptr) return uses;
    for (const Event& event : kernel->profile.events) {
        if (event.statement == nullptr || !event.statement->api) continue;
        for (std::size_t i = 0; i < event.operands.size(); ++i) {
            const ValueFacts& address = event.operands[i];
            add(api_of(event), i, passed_for(*kernel->profile.kernel, address.base, step),
                address.least_offset == address.most_offset ? address.least_offset : std::nullopt);
        }
    }
    return uses;
}

/// Whether it may wait for earlier work, or make one stream wait for another.
bool may_order(const HostFunction& function, const HostStep& step) {
    return function.hides(step) || step.kind == StepKind::cuda || step.kind == StepKind::fill ||
           calls(step, {allocate, other});
}

bool is_created(const Origin& stream) {
    return stream.kind == Origin::Kind::blocking_stream ||
           stream.kind == Origin::Kind::nonblocking_stream;
}

/// A warning for streams that are shown to be unrelated, and a note for parameters.
std::optional<Severity> independence(const Origin& one, const Origin& other) {
    if (one == other || one.kind == Origin::Kind::unknown || other.kind == Origin::Kind::unknown)
        return std::nullopt;
    // The default stream waits for the others, and they for it, unless they are non-blocking.
    if (one.kind == Origin::Kind::default_stream || other.kind == Origin::Kind::default_stream) {
        const bool is_apart = one.kind == Origin::Kind::nonblocking_stream ||
                              other.kind == Origin::Kind::nonblocking_stream;
        return is_apart ? std::optional(warning) : std::nullopt;
    }
    return is_created(one) || is_created(other) ? warning : note;
}

void check_wait(const HostFunction& function, const Use& waiter, std::span<const Use> uses) {
    const Use* notifier = nullptr;
    for (const Use& use : uses) {
        const bool is_elsewhere = use.offset && waiter.offset && use.offset != waiter.offset;
        if (!use.is_remote_write || use.buffer.id != waiter.buffer.id || is_elsewhere) continue;
        // With a second writer, the wait may be for that one.
        if (use.step == waiter.step || (notifier != nullptr && notifier->step != use.step)) return;
        notifier = &use;
    }
    if (notifier == nullptr || notifier->step->scopes != waiter.step->scopes) return;
    const std::optional<Severity> severity =
        independence(waiter.step->stream, notifier->step->stream);
    const auto [first, last] = std::minmax(waiter.step, notifier->step);
    const auto separates = [&](const HostStep& step) {
        return may_order(function, step) || (step.api && step.api->scope != Scope::stream);
    };
    if (!severity || std::any_of(first + 1, last, separates)) return;
    // Under a condition the peer may do otherwise, and in a loop the wait may be for an earlier
    // round.
    const bool is_proven = waiter.step->scopes.empty() && waiter.offset && notifier->offset;
    function.report(
        *waiter.step,
        {"wait-on-unrelated-stream", is_proven ? *severity : note,
         formatted("This waits for what a peer sends at line {}, on a stream that nothing orders "
                   "with this one. CUDA may run the wait first and hold the sender back, and then "
                   "every PE hangs.",
                   notifier->step->place.line),
         "Put both on one stream, the sender first, or have this stream wait for an event recorded "
         "after the sender."},
        *notifier->step);
}

/// Whether the step, which does not wait for the default stream, relies on what `fill` writes.
bool relies_on(const HostStep& fill, const HostStep& step, std::span<const Use> uses) {
    const bool is_by_cpu = step.api && step.api->scope != Scope::stream;
    if (!is_by_cpu && step.stream.kind != Origin::Kind::nonblocking_stream) return false;
    // A barrier tells the peers that they may write to the buffer.
    return calls(step, {barrier, sync}) || std::ranges::any_of(uses, [&](const Use& use) {
               return use.step == &step && use.buffer.id == fill.arguments[0].id;
           });
}

void check_fill(const HostFunction& function, std::size_t position, std::span<const Use> uses) {
    const HostStep& fill = function.steps[position];
    for (const HostStep& step : function.steps.subspan(position + 1)) {
        if (may_order(function, step)) return;
        const auto [own, others] = std::ranges::mismatch(fill.scopes, step.scopes);
        const bool may_run_together = own == fill.scopes.end() || others == step.scopes.end();
        if (!may_run_together || !relies_on(fill, step, uses)) continue;
        // From CUDA 12.1, NVSHMEM makes these calls synchronous with CU_CTX_SYNC_MEMOPS.
        return function.report(
            fill,
            {"unsynchronised-heap-write", note,
             formatted("With a driver older than CUDA 12.1, {} on the symmetric heap can return "
                       "before it is done, and line {} does not wait for it.",
                       fill.name, step.place.line),
             "Call cudaDeviceSynchronize() after it."},
            step);
    }
}

}  // namespace

void check_streams(const HostFunction& function) {
    std::vector<Use> uses;
    for (const HostStep& step : function.steps)
        std::ranges::copy(uses_of(function, step), std::back_inserter(uses));
    for (const Use& use : uses) {
        if (use.operation == wait) check_wait(function, use, uses);
    }
    for (std::size_t position = 0; position < function.steps.size(); ++position) {
        if (function.steps[position].kind == StepKind::fill) check_fill(function, position, uses);
    }
}

}  // namespace shmemtune
